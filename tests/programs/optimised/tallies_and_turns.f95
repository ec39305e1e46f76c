! Iterations that share only a tally, rows that take their starts in turn, and a table that DATA fills.
program tallies_and_turns
  implicit none
  integer, parameter :: n = 600, steps = 40, side = 33
  integer :: seed, i, j, k, first, start, counts(0:7), opposite(4)
  real :: x, spread(steps), u(side, side), f(4, n), g(4, n)
  data opposite /3, 4, 1, 2/
  spread = 0
  counts = 0
  print *, spread(1)
  do i = 1, n  ! becomes: record what they add to spread
    seed = i
    x = 0
    do k = 1, steps
      seed = iand(seed * 141 + 773, 65535)
      x = x + (seed / 65536.0 - 0.5)
      spread(k) = spread(k) + x * x
    end do
  end do
  print *, spread(1), spread(steps), k
  do i = 1, n  ! becomes: record what they add to counts
    seed = i
    do k = 1, steps
      seed = iand(seed * 141 + 773, 65535)
    end do
    if (seed < 30000) counts(seed / 4096) = counts(seed / 4096) + 1
  end do
  print *, counts
  u = 0
  u(:, 1) = 1
  first = 1
  do k = 1, 6
    start = first
    do j = 2, side - 1
      do i = start + 1, side - 1, 2  ! becomes: runs over both colours
        u(i, j) = 0.25 * (u(i+1, j) + u(i-1, j) + u(i, j+1) + u(i, j-1))
      end do
      start = 3 - start
    end do
    first = 3 - first
  end do
  print *, u(7, 2), u(8, 3), start, first
  f = reshape([(i, i = 1, size(f))], shape(f))
  print *, f(1, 1)
  do i = 1, n  ! becomes: and 3 more as one
    do k = 1, 4
      g(k, i) = f(opposite(k), i)
    end do
  end do
  print *, g(:, n)
end program tallies_and_turns
