! A reduction that is fused with the copies around it takes its terms from a shifted stream.
! flags: --set host.cycles_per_instruction=5 --set host.cycles_per_access=9 --strip-size 9
program shifted_terms
  implicit none
  integer :: pairs(2, 0:70), copy(71), j, s
  pairs = reshape((/ (mod(j * 37, 256), j = 1, 142) /), shape(pairs))
  s = 0
  print *, pairs(1, 3)
  copy = pairs(2, :)
  do j = 1, 70
    s = ieor(s, copy(j+1))
  end do
  pairs(2, :) = copy
  print *, s, pairs
end program shifted_terms
