! Inner loops that end when no cluster is active, with a bound and without.
! flags: --set clusters.count=1
! flags: --machine ft64
program early_ends
  implicit none
  integer, parameter :: n = 1003
  integer :: start(n), steps(n), peak(n), table(0:63), i, k, v, limit
  real :: c(n), root(n), x, y

  do i = 1, n
    start(i) = i
    c(i) = 0.25 + i / 4096.0
  end do
  table = (/ (iand(5 * i + 1, 63), i = 0, 63) /)
  limit = 205 + command_argument_count()
  print *, c(1)

  do i = 1, n  ! becomes: an inner loop ends when no cluster is active
    v = start(i)
    steps(i) = 0
    peak(i) = v
    do while (v /= 1)
      v = merge(ishft(v, -1), 3 * v + 1, iand(v, 1) == 0)
      steps(i) = steps(i) + 1
      peak(i) = max(peak(i), v)
    end do
  end do
  print *, v, steps, peak

  do i = 1, n  ! becomes: an inner loop ends when no cluster is active
    x = 0
    do k = 1, limit
      x = x * x + c(i)
      if (x > 2) exit
    end do
    steps(i) = k
    root(i) = x
  end do
  print *, k, steps, root

  ! Two exits, one of which skips the rest of the iteration.
  outer: do i = 1, n  ! becomes: an inner loop ends when no cluster is active
    x = c(i) * i
    do k = 1, 100
      y = 0.5 * (x + c(i) / x)
      if (abs(y - x) < 1e-5) exit
      if (k > 2 .and. iand(i, 7) == 0) cycle outer
      x = y
    end do
    root(i) = y + k
  end do outer
  print *, root

  ! Some iterations skip the loop, which would never end for them.
  do i = 1, n
    steps(i) = 0
    if (iand(i, 3) == 0) cycle
    v = iand(i, 63)
    do while (v /= 0 .or. iand(i, 3) == 0)
      v = table(v)
      steps(i) = steps(i) + 1
    end do
  end do
  print *, steps
end program early_ends
