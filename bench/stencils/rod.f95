! Three points in one dimension, copied back.
program rod
  implicit none
  integer, parameter :: n = 200000
  integer :: i, step
  real :: u(n)

  forall (i = 1:n) u(i) = iand(7 * i, 127)
  do step = 1, 50
    u(2:n-1) = 0.333 * (u(1:n-2) + u(2:n-1) + u(3:n))
  end do
  print *, u(n/2)
end program rod
