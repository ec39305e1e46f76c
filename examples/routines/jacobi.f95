! 40 Jacobi steps.
program routine
  use mathlib
  implicit none
  integer, parameter :: n = 256
  real :: a(n,n), b(n), x(n)
  integer :: i, j

  forall (i = 1:n, j = 1:n) a(i,j) = merge(n, iand(i + j, 1), i == j)
  b = 1
  x = 0
  call jacobi(a, b, x, 40, -1.0)
  print *, x(n)
end program routine
