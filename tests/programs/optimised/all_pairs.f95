! Each pivot changes the rows and columns of those before it, and in the second nest its own.
! flags: --machine ft64
program all_pairs
  implicit none
  integer, parameter :: n = 93
  integer :: d(n, n), i, j, k
  d = reshape([(1 + mod(i * 73, 211), i = 1, n * n)], [n, n])
  do k = 1, n   ! becomes: runs in blocks of 8
    do j = 1, n
      do i = 1, n
        if (d(i, k) + d(k, j) < d(i, j)) d(i, j) = d(i, k) + d(k, j)
      end do
    end do
  end do
  print *, sum(d), d(17, ::9)
  do k = 1, n   ! becomes: runs in blocks of 8
    do j = 1, n
      do i = 1, n
        d(i, j) = iand(d(i, j) + d(i, k) * d(k, j), 255)
      end do
    end do
  end do
  print *, sum(d), d(17, ::9)
end program all_pairs
