! fails: sum_not_allocated.f95:7
! fails: a is not allocated
program sum_not_allocated
  real, allocatable :: a(:)
  if (command_argument_count() > 0) allocate (a(5000), source=1.0)
  print *, 'before'
  print *, sum(a)
end program
