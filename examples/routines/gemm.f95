! One matrix product.
program routine
  use mathlib
  implicit none
  integer, parameter :: n = 256
  real :: a(n,n), b(n,n), c(n,n)
  integer :: i, j

  forall (i = 1:n, j = 1:n) a(i,j) = iand(i + j, 7)
  forall (i = 1:n, j = 1:n) b(i,j) = iand(i - j, 3)
  call gemm(1.0, a, b, 0.0, c)
  print *, c(n,n)
end program routine
