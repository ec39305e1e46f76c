! The value of the best place so far changes with the counter, so it cannot be kept from one iteration to the next.
program moving_best
  implicit none
  integer :: a(5000), i, m
  a = (/ (mod(i * 7919, 10007), i = 1, 5000) /)
  m = 1
  do i = 2, 5000
    if (a(i) + (i - 1) * (2500 - i) > a(m) + (m - 1) * (2500 - i)) m = i
  end do
  print *, m
end program moving_best
