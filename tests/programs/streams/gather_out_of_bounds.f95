! fails: gather_out_of_bounds.f95:10
! fails: of table is out of bounds
program gather_out_of_bounds
  real :: table(90000), found(5000)
  integer :: place(5000), i
  table = 1
  do i = 1, 5000
    place(i) = 19 * i
  end do
  found = table(place)
  print *, sum(found)
end program
