! Old code that gives one part of a work array to two dummies, and a size to a dummy that is never used.
program one_array_twice
  implicit none
  integer :: work(9000), other(4000), start, n, i, level
  read *, n
  work = [(mod(i * 37, 101), i = 1, size(work))]
  other = work(5001:)
  do level = 1, 2
    start = 1 + 100 * level
    call residual(other, work(start), work(start), n, start)  ! becomes: they are one array
    call shift(work(start), work(start), n, n + 1)  ! becomes: treats them as pointers
    print *, sum(work), work(start + n + 3)
  end do
end program

subroutine residual(u, v, r, n, unused)
  implicit none
  integer :: n, unused, u(n, n), v(n, n), r(n, n), i, j
  do j = 2, n - 1  ! becomes: this loop runs on the clusters
    do i = 2, n - 1
      r(i, j) = iand(v(i, j) - u(i-1, j) + u(i, j+1), 255)
    end do
  end do
  do j = 2, n
    r(1, j) = iand(v(1, j-1) + v(2, j), 255)
  end do
  r(:, 1) = v(:, 2) + v(3, 1)
end subroutine

subroutine shift(v, r, n, m)
  implicit none
  integer :: n, m, v(n, n), r(m, n), i, j
  do j = 1, n
    do i = 1, n
      r(i, j) = iand(v(i, j) + 1, 255)
    end do
  end do
end subroutine
