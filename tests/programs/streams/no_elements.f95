! fails: it is 1, and the bounds are 1:0
program no_elements
  real :: a(0)
  i = 1
  a(i) = 2
  print *, a
end program
