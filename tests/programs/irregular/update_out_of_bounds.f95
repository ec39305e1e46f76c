! fails: update_out_of_bounds.f95:13
! flags: --set memory.scatter_add=true --set clusters.scratchpad_words=16
! flags: --set clusters.scratchpad_words=16
program update_out_of_bounds
  implicit none
  integer :: key(3000), bins(64), i

  do i = 1, 3000
    key(i) = 1 + mod(i, 64) + i / 2990
  end do
  key(2995) = 65
  bins = 0
  do i = 1, 3000; bins(key(i)) = bins(key(i)) + 1; end do
  print *, bins(1)
end program update_out_of_bounds
