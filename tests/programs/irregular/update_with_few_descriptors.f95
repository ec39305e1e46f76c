! The kernel of this update would have five streams, and so needs five descriptors.
! flags: --direct --set srf.descriptors=4
! flags: --set srf.descriptors=4 --set host.cycles_per_instruction=4
program update_with_few_descriptors
  implicit none
  integer :: a(900), h(300), i, j
  a = (/ (mod(i * 37, 101), i = 1, 900) /)
  h = 0
  do i = 1, 900
    j = 1 + mod(a(i) * 7, 300)
    if (a(i) > 20) h(j) = h(j) - a(i)
  end do
  print *, h
end program
