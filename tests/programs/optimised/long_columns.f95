! Columns that shrink from step to step, and are too long for the scratchpad, pass through the SRF in order.
! flags: --machine ft64
! flags: --set clusters.count=2
program long_columns
  implicit none
  integer, parameter :: m = 400, n = 45
  integer :: a(m, n), v(m), s, i, j, k
  do j = 1, n
    do i = 1, m
      a(i, j) = iand(i * j + 3 * i, 63)
    end do
  end do
  do k = 1, 9
    v(k:m) = a(k:m, k)
    do j = k + 1, n             ! becomes: as a table for each cluster
      s = 0
      do i = k, m
        s = iand(3 * s + v(i) * a(i, j), 255)
      end do
      do i = k, m
        a(i, j) = iand(a(i, j) + s * v(i), 63)
      end do
    end do
  end do
  print *, sum(a), a(m, n), a(8:10, 20)
end program long_columns
