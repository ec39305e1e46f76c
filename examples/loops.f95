! Two loops over the same arrays: one with little arithmetic for each word, and one with much.
program loops
  implicit none
  integer, parameter :: n = 60000
  real :: x(n), y(n)
  integer :: i

  x = [(real(i) / n, i = 1, n)]
  y = 1
  call light
  call heavy
  print '(f7.4)', y(n / 4)

contains

  subroutine light
    y = y + 2 * x
  end subroutine light

  subroutine heavy
    y = y * exp(-x) * sin(10 * x)
  end subroutine heavy
end program loops
