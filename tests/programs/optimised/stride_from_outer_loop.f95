! The counter of a loop that the host runs is the stride of one in the nest.
! flags: --set host.cycles_per_instruction=2
program stride_from_outer_loop
  implicit none
  integer :: a(0:4000), b(40, 60), i, j, k
  a = (/ (mod(7 * i, 101), i = 0, 4000) /)
  b = 0
  do k = 40, 60, 10
    do j = 1, 60                           ! becomes: runs on the clusters
      do i = 1, 40
        b(i, j) = b(i, j) + a(i + j * k)
      end do
    end do
    a(k) = sum(b) / 1000
  end do
  print *, b(1, 1:3), b(40, 60), sum(b)
end program stride_from_outer_loop
