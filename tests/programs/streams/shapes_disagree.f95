! fails: shapes_disagree.f95:12
! fails: shapes disagree: a has 4000 elements in dimension 1, and b has 4001 in dimension 1
program shapes_disagree
  implicit none
  real, allocatable :: a(:), b(:)
  integer :: n, step
  n = 4000 + command_argument_count()
  allocate (a(n), b(n + 1))
  a = 1
  b = 2
  do step = 1, 3
    a = a + b
  end do
  print *, sum(a)
end program
