! Running values. The reals are quarters, so that any order of addition is exact.
! flags: --check
! flags: --strip-size 24
! flags: --machine merrimac
program scans
  implicit none
  integer, parameter :: n = 2503
  integer :: a(n), r(n), i, s, best
  real :: x(n), y(n), t

  do i = 1, n
    a(i) = mod(i * 53, 97) - 40
    x(i) = 0.25 * mod(i * 7, 23)
  end do

  r(1) = a(1)
  do i = 2, n  ! becomes: is a scan by add
    r(i) = r(i-1) + a(i)
  end do
  print *, r(1::417), r(n)

  s = -1000
  do i = n, 1, -1  ! becomes: is a scan by max
    r(i) = s
    s = max(s, a(i) - i / 9)
  end do
  print *, r(1::417), s

  t = 0
  do i = 1, n  ! becomes: is a segmented scan by add
    if (a(i) > 50) t = 0
    t = t + x(i)
    y(i) = t
  end do
  print *, y(1::417), t

  ! Ties go to the first, and then to the last.
  best = 1
  do i = 2, n  ! becomes: runs on the clusters
    if (x(i) > x(best)) best = i
  end do
  print *, best, maxloc(x), minloc(a), minloc(a, mask=x > 5)
  t = x(1)
  do i = 1, n  ! becomes: runs on the clusters
    if (x(i) <= t) then
      t = x(i)
      best = i
    end if
  end do
  print *, best, t

  do i = 2, n  ! becomes: take that recurrence in order
    y(i) = 0.5 * y(i-1) + x(i)
  end do
  print *, y(n)
end program scans
