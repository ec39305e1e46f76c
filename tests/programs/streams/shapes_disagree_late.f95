! fails: shapes_disagree_late.f95:10
! fails: a section of a has 500 elements in dimension 1, and a section of b has 501
program shapes_disagree_late
  implicit none
  real :: a(600,40), b(600)
  integer :: j
  a = 0
  b = 1
  do j = 1, 40
    if (j > 2) a(1:500,j) = b(1:500 + j / 37)
  end do
  print *, sum(a)
end program
