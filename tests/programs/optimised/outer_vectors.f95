! Inner loops that no cluster can run, because they follow indices through large arrays or scatter to them.
! flags: --machine ft64
! flags: --set clusters.count=2 --set host.cycles_per_instruction=5
! flags: --disable conditional-streams
program outer_vectors
  implicit none
  integer, parameter :: n = 3001, m = 9000, most = 10
  real :: grid(m), y(n), b(n * most), x, s
  integer :: link(m), found(n), i, j, k, p, low, high, middle, hops, last
  do p = 1, m
    grid(p) = p + 0.25 * mod(p, 3)
    link(p) = max(p - 500 - mod(p * 31, 700), 0)
  end do
  link(2:40) = [(p, p = 1, 39)]   ! a few walks are long, and the host finishes those

  do i = 1, n   ! becomes: go through the loop at line 20 together
    x = 2.125 + mod(i * 7919, m - 3)
    low = 1
    high = m
    do while (high - low > 1)
      middle = (low + high) / 2
      if (grid(middle) > x) then
        high = middle
      else
        low = middle
      end if
    end do
    y(i) = (x - grid(low)) / (grid(high) - grid(low))
  end do
  print *, y(1), y(777), y(n), i

  hops = 0
  last = 0
  each: do i = 1, n   ! becomes: go through the loop at line 39 together
    found(i) = -1
    if (mod(i, 11) == 0) cycle
    p = m + 1 - i
    if (i > 5) then
      do k = 1, 60
        p = link(p)
        hops = hops + 1
        if (p == 0) exit
        if (mod(p, 97) == 0) cycle each
      end do
    else
      k = 0
    end if
    found(i) = k
    last = i
  end do each
  print *, sum(found), maxval(found), hops, last

  do i = 1, n   ! becomes: go through the loop at line 55 together
    s = 0
    do j = 1, 9
      p = m - mod(i * j, 1000)
      do while (p > 100)
        s = s + mod(int(grid(p)), 5)
        p = link(p)
      end do
    end do
    y(i) = s
  end do
  print *, y(1), y(777), y(n)

  b = 0
  !$sf95 independent
  do i = 1, n   ! becomes: go through the loop at line 70 together
    s = 0
    do k = 1, most
      s = 0.5 * s + mod(i + k, 9)
      if (s > 2) b(mod((k + i * most) * 7, n * most) + 1) = s
    end do
  end do
  print *, b(1), b(777), b(n), count(b > 0)

  ! The order of this sum would change.
  s = 0
  do i = 1, n
    p = m + 1 - i
    do while (p > 0)   ! becomes: stays on the host
      s = s + 1 / grid(p)
      p = link(p)
    end do
  end do
  print *, s
end program outer_vectors
