! fails: not_allocated.f95:8
! fails: a is not allocated
program not_allocated
  implicit none
  real, allocatable :: a(:)
  integer :: i
  do i = 1, 5000
    a(i) = i
  end do
  print *, a(1)
end program not_allocated
