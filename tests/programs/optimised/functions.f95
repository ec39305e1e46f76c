! Library functions on the clusters, also under a guard and in double precision.
! tolerance: 1e-6
! flags: --check
! flags: --check --machine ft64
program functions
  implicit none
  integer, parameter :: n = 3000
  real :: x(n), y(n, 5)
  real(8) :: wide(n)
  integer :: i, at(n)

  x = (/ (0.01 * i - 3, i = 1, n) /)
  at = (/ (2 * i - n / 2, i = 1, n) /)
  y(:, 1) = exp(x)
  y(:, 2) = sin(1e6 * x)
  print *  ! one kernel of them all would take long to schedule
  y(:, 3) = cos(x * x)
  print *
  y(:, 4) = abs(x)**(x / 9)
  do i = 1, n
    y(i, 5) = merge(log(y(min(max(at(i), 1), n), 1) + 2), 0.5, x(i) > 0)
  end do
  wide = x
  wide = log(2 + sin(wide)) + exp(cos(wide)) + 1.5d0**wide
  print '(5es16.7)', (y(i, :), i = 1, n, 211)
  print '(es22.12)', wide(::500)
end program functions
