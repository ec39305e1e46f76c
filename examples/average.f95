! The program that docs/example.md follows through the compiler.
program average
  implicit none
  integer, parameter :: n = 1000, m = 50
  real :: a(n, m), b(n, m)
  integer :: i, j
  a = 1.5
  print *, a(2, 2)
  do j = 1, m
    do i = 1, n - 1
      b(i, j) = 0.5 * (a(i, j) + a(i + 1, j))
    end do
  end do
  print *, b(2, 2)
end program average
