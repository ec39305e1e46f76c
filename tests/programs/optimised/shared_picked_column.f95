! Independent iterations may write different elements of one picked column, so none may store it whole.
program shared_picked_column
  implicit none
  integer :: a(20, 200), list(400), first(400), i, j, c, s, none
  a = 0
  list = (/ ((j + 1) / 2, j = 1, 400) /)
  first = (/ (1 + 10 * mod(j, 2), j = 1, 400) /)
  none = count(list < 0)
  print *, none
  !$sf95 independent
  do j = 1, 400
    c = list(j)
    s = j
    do i = 0, 9
      s = iand(3 * s + 1, 255)
      a(first(j) + i, c) = s
    end do
  end do
  print *, sum(a), a(1:4, 1)
  !$sf95 independent
  do j = 1, 400
    c = list(j)
    s = j
    do i = 1, 10
      s = iand(5 * s + 1, 255)
      a(2 * i - mod(j, 2), c) = s
    end do
  end do
  print *, sum(a), a(1:4, 1)
  !$sf95 independent
  do j = 1, 400
    c = list(j)
    s = j
    do i = 1, none
      a(i, c) = 0
    end do
    do i = 1, 20
      s = iand(7 * s + 1, 255)
      if (mod(i + j, 2) == 0) a(i, c) = s
    end do
  end do
  print *, sum(a), a(1:4, 1)
end program shared_picked_column
