! The distance between a loop's bounds, and its number of trips, may not fit the type of its counter.
program wide_spans
  implicit none
  integer(1) :: small
  integer(2) :: half
  integer :: a(40001), b(4000), step(4000), u(2000), v(2000), i, j, k, s
  k = 0
  do half = -20000, 20000
    k = k + 1
    a(k) = k
  end do
  print *, k, half, sum(a)
  do j = 1, 300
    s = j
    do small = -100, 100
      s = iand(3 * s + small, 255)
    end do
    do i = -2000000000, 2000000000, 100000000
      s = s + 1
    end do
    b(j) = s
  end do
  print *, sum(b(:300)), small, i
  step = (/ (100000000 + mod(j, 3), j = 1, 4000) /)
  do j = 1, 4000
    s = 0
    do i = -1500000000, 1500000000, step(j)
      s = iand(3 * s + j, 1023)
    end do
    b(j) = s
  end do
  print *, sum(b)
  u = a(:2000)
  do small = -70, 70
    s = 0
    do i = 2, 1999
      v(i) = (u(i-1) + u(i+1)) / 2 + 1
      s = max(s, v(i))
    end do
    u(2:1999) = v(2:1999)
  end do
  print *, sum(u), s, small
end program wide_spans
