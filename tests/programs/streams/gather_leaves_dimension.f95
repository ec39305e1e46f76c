! The element is within the array, but its first subscript is not within its bounds.
! fails: a subscript of t is out of bounds
! flags: --disable scratchpad
program gather_leaves_dimension
  real :: t(10,10), y(3000)
  integer :: k(3000), l(3000)
  t = 1
  k = 3
  l = 4
  k(2000) = 11
  do i = 1, 3000
    y(i) = t(k(i), l(i))
  end do
  print *, y(2000)
end program
