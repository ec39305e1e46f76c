! The element past the end lies within the other array, and is an error all the same.
! fails: subscript 1 of low is out of bounds
program equivalent_out_of_bounds
  implicit none
  integer :: whole(2000), low(1000), i, n
  character(4) :: text = '1001'
  equivalence (whole, low)
  read (text, *) n
  whole = 1
  do i = 1, n
    low(i) = whole(i + 1) + 1
  end do
  print *, sum(whole)
end program equivalent_out_of_bounds
