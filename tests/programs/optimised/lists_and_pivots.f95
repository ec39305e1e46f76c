! A list that each iteration packs is its own, and so is the best element of its search.
program lists_and_pivots
  implicit none
  integer, parameter :: m = 12, n = 500
  integer :: a(m, n), list(m), stale(m), y(n), i, j, k, count, best
  a = reshape([(mod(i * 37, 101) - 50, i = 1, size(a))], shape(a))
  stale = 0
  print *, a(1, 1)
  do j = 1, n  ! becomes: values of list stay on the chip
    count = 0
    do i = 1, m
      if (a(i, j) > 0) then
        count = count + 1
        list(count) = a(i, j)
      end if
    end do
    k = 0
    do i = 1, count
      k = iand(3 * k + list(i), 255)
    end do
    y(j) = k
  end do
  print *, sum(y)
  do j = 1, n  ! becomes: the host runs this loop
    count = 0
    do i = 1, m
      if (a(i, j) > 0) then
        count = count + 1
        if (a(i, j) > 9) stale(count) = a(i, j)
      end if
    end do
    k = 0
    do i = 1, count
      k = iand(3 * k + stale(i), 255)
    end do
    y(j) = k
  end do
  print *, sum(y)
  do j = 1, n  ! becomes: each cluster runs the loops inside it
    do k = 1, m - 1
      best = k
      do i = k + 1, m
        if (abs(a(i, j)) > abs(a(best, j))) best = i
      end do
      y(j) = y(j) + k * a(best, j)
      a(best, j) = a(k, j)
    end do
  end do
  print *, sum(y)
end program lists_and_pivots
