! Nests whose rows are short, and lie apart, run as one loop. A kernel works out the indices of their transfers.
! flags: --machine ft64 --check
! flags: --set clusters.count=2 --strip-size 50
program short_rows
  implicit none
  integer, parameter :: n = 256
  integer :: u(3, 0:12, 0:12, 0:12), r(0:12, 0:12, 0:12), a(0:n-1), side, total, half, first, t, i, j, k
  side = 10 + command_argument_count()
  u = reshape((/ (mod(7 * i, 101), i = 1, size(u)) /), shape(u))
  r = 0
  total = 0
  print *, u(1, 1, 1, 1)
  do k = side, 1, -1                       ! becomes: by index
    do j = 1, side
      do i = 1, side
        r(j, i, k) = u(1, i-1, j, k) + u(2, i+1, j, k) * u(3, i+1, j, k) + j
        total = total + r(j, i, k)
      end do
    end do
  end do
  print *, total, sum(r), r(0:2, 5, 10)
  a = (/ (mod(i * i, 31), i = 0, n - 1) /)
  half = 1
  do while (half < n)
    do first = 0, n - 1, 2 * half          ! becomes: runs on the clusters
      do k = 0, half - 1
        t = iand(a(first + k + half) * (k + 1), 1023)
        a(first + k + half) = a(first + k) - t
        a(first + k) = a(first + k) + t
      end do
    end do
    half = 2 * half
  end do
  print *, a(0:5), sum(a)
end program short_rows
