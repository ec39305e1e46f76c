! An inner loop's terms must not reach the total if the iteration goes back to an earlier value. And the bounds of
! an inner loop may read its own counter.
program undone_reduction
  implicit none
  integer, parameter :: n = 800, m = 300
  integer :: a(m, n), b(n), d(n), i, j, k, s, t, old
  a = reshape((/ (mod(i * 7, 23) - 5, i = 1, m * n) /), shape(a))
  b = (/ (mod(j * 37, 101) - 50, j = 1, n) /)
  s = 0
  print *, a(3, 3), b(5)
  do j = 1, n
    old = s
    do i = 1, m
      s = s + a(i, j) * a(i, j)
    end do
    if (b(j) < 0) s = old
  end do
  print *, s
  do j = 1, n
    k = abs(b(j))
    t = j
    do k = k + 3, 90, 2
      t = iand(t * 5 + k, 1023)
    end do
    d(j) = t
  end do
  print *, sum(d)
  do j = 1, n
    k = abs(b(j)) + 20
    t = j
    do k = 1, k
      t = iand(t * 5 + k, 1023)
    end do
    d(j) = t
  end do
  print *, sum(d)
end program undone_reduction
