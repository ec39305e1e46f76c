! One iteration writes what all the others read. Those before it see the old value, and those after it the new.
! flags: --machine ft64
program pivots
  implicit none
  integer, parameter :: n = 40, m = 2000
  integer :: d(n, n), a(m), i, j, k
  do j = 1, n
    do i = 1, n
      d(i, j) = 1 + iand(i * 73 + j * j * 19, 63)
    end do
  end do
  d(7, 7) = -1
  do k = 1, 9
    do j = 1, n                            ! becomes: split around iteration k
      do i = 1, n
        d(i, j) = min(d(i, j), d(i, k) + d(k, j))
      end do
    end do
  end do
  print *, sum(d), d(3, 30), d(30, 3), i, j
  a = (/ (mod(i, 17), i = 1, m) /)
  do k = 1, m, 333
    do i = 300, m - 300                    ! becomes: split around iteration
      a(i + 1) = iand(a(i + 1) + a(k) + 1, 255)
    end do
  end do
  print *, sum(a), i
end program pivots
