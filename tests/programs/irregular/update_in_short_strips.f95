! The marks of a scatter fill the scratchpad after fewer iterations than a block of the SRF has, or after a
! block and a half. Its indices stay in the SRF, where a stream can only start on a block.
! flags: --set host.cycles_per_instruction=5 --set host.cycles_per_access=30 --machine ft64 --set clusters.scratchpad_words=1
! flags: --set host.cycles_per_instruction=5 --set host.cycles_per_access=30 --machine ft64 --set clusters.scratchpad_words=6
program update_in_short_strips
  implicit none
  integer, parameter :: m = 70, n = 30
  integer :: places(m), i, j
  real :: w(m), a(n, m)
  do i = 1, m
    places(i) = mod(i * i, m) + 1
    w(i) = i
  end do
  a = 1
  do j = 1, n
    do i = 1, m
      a(j, places(i)) = iand(int(a(j, places(i)) + w(i) + j), 255)
    end do
    w(m) = a(j, 2)
  end do
  print *, w(m), a
end program update_in_short_strips
