! a(j+i) is contiguous along both loops, so its words come in another order than those of its neighbours.
! flags: --machine merrimac --set host.cycles_per_instruction=5 --set host.cycles_per_access=30 --disable collapsing
program contiguous_both_ways
  implicit none
  integer :: a(-9:139), b(-9:139), i, j, k
  a = (/ (i, i = -9, 139) /)
  b = -1
  do k = 1, 7, 2
    do j = 0, 130 / (2 * k + 1) - 1
      do i = 0, k - 1
        b(1 + j * (2 * k + 1) + i) = a(j + i)
        b(1 + j * (2 * k + 1) + i + k) = ieor(a(1 + j * (2 * k + 1) + i), 1)
      end do
    end do
  end do
  print *, b
end program contiguous_both_ways
