! Eight transpositions.
program routine
  use mathlib
  implicit none
  integer, parameter :: n = 256
  real :: a(n,n), b(n,n)
  integer :: i, j

  forall (i = 1:n, j = 1:n) a(i,j) = i - j
  do i = 1, 4
    call transp(a, b)
    call transp(b, a)
  end do
  print *, a(1,n), b(1,n)
end program routine
