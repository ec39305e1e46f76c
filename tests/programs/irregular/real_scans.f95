! Running sums and products of reals have the source's roundings, so they never fall, and end at their totals.
! flags: --check
! flags: --check --strip-size 52
! flags: --check --machine merrimac
program real_scans
  implicit none
  integer, parameter :: n = 2003
  real :: x(n), y(n), t
  integer :: i

  do i = 1, n
    x(i) = merge(0.0, 0.1 * mod(i, 7) + 0.013, mod(i, 3) == 0)
  end do
  t = 0
  do i = 1, n  ! becomes: is a scan by add
    t = t + x(i)
    y(i) = t
  end do
  call show(t)

  y(1) = 0
  do i = 2, n  ! becomes: is a scan by add
    y(i) = y(i-1) + x(i)
  end do
  call show(y(n))

  t = 0
  do i = 1, n  ! becomes: is a segmented scan by add
    if (mod(i, 700) == 0) t = 0
    if (x(i) < 0.6) t = t + x(i)
    y(i) = t
  end do
  call show(t)

  t = 1
  do i = 1, n  ! becomes: is a scan by multiply
    t = t * (1 + x(i) / 64)
    y(i) = t
  end do
  call show(t)

  t = 0
  do i = 1, n
    t = t + x(i) + 0.5 * x(i)
    y(i) = t
  end do
  call show(t)

  t = 0
  do i = 1, n
    t = t + x(i)
    if (t > 400) exit
    y(i) = t
  end do
  print *, i, t, y(i-1)
contains
  subroutine show(total)
    real, intent(in) :: total
    print *, count(y(2:) < y(:n-1)), y(n) == total, y(::500), total
  end subroutine show
end program real_scans
