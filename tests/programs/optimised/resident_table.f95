! A table of several rows, which one nest makes and the next looks up, while it could stay in the SRF.
! flags: --set srf.size=16KiB
program resident_table
  implicit none
  integer :: c(96, 96), a(96, 96), t(12, 12), i, j, k, first
  c = 1
  a = reshape([(mod(i, 17), i = 1, 96 * 96)], [96, 96])
  print *, a(2, 2)
  do first = 0, 84, 12
    t = a(first+1:first+12, first+1:first+12)
    do j = 1, 96
      do i = 1, 12
        do k = i + 1, 12
          c(j, first+k) = iand(c(j, first+k) + t(i, k) * c(j, first+i), 255)
        end do
        c(j, first+i) = c(j, first+i) + 1
      end do
    end do
  end do
  print *, sum(c), c(50, 1:4)
end program
