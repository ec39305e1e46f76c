! Terms, counts, bounds and STOPs that only seem to allow a later nest to deal with them.
program what_cannot_wait
  implicit none
  integer, parameter :: n = 512, m = 24
  integer :: a(m, n), y(n), tally(m), list(m), none, zero, count, i, j, k, seed
  read *, none, zero
  a = reshape([(mod(i * 37, 101) - 50, i = 1, size(a))], shape(a))
  tally = 0
  print *, a(1, 1)
  do j = 1, n  ! becomes: record what they add to tally
    seed = j
    do k = 1, m
      seed = iand(seed * 1103 + 12345, 65535)
      tally(k) = tally(k) + (k - 1) * seed
    end do
  end do
  print *, tally
  do j = 1, none
    seed = j
    do k = 1, m / zero
      seed = iand(seed * 1103 + 12345, 65535)
      tally(k) = tally(k) + seed
    end do
  end do
  print *, tally(2)
  do j = 1, n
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
  do j = 1, 2
    count = 0
    read *, count
    k = 0
    do i = 1, count
      k = k + list(i)
    end do
    print *, k
  end do
  a = abs(a)
  do j = 1, n
    do i = 1, m
      if (a(i, j) == 0) stop
      k = a(i, j)
      if (k > 40) go to 20
10    k = 2 * k
20    k = k + k
      if (k < 1000) go to 10
      a(i, j) = k
    end do
  end do
  print *, sum(a)
end program what_cannot_wait
