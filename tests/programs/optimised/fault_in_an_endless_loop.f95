! After the bad subscript the clusters find only zeros, which would never end the loop.
! fails: table
program fault_in_an_endless_loop
  implicit none
  integer, parameter :: n = 1000
  integer :: steps(n), table(64), i, v
  table = (/ (i + 1, i = 1, 64) /)
  steps = 0
  print *, table(1)
  do i = 1, n
    v = iand(i, 63) + 1
    do while (v /= 40)
      v = table(v)
      steps(i) = steps(i) + 1
    end do
  end do
  print *, steps
end program fault_in_an_endless_loop
