! A scalar that may be a point of the grid advances in every step, although no nest needs it.
program clock_under_a_pointer
  implicit none
  integer, parameter :: n = 200
  real, target :: u(n,n), time
  real, pointer :: clock
  real :: v(n,n)
  integer :: step
  clock => time
  clock = 0
  u = 1
  do step = 1, 20
    clock = clock + 0.75
    v(2:n-1,:) = 0.5 * (u(:n-2,:) + u(3:,:)) + 1
    u(2:n-1,:) = v(2:n-1,:)
    if (step == 15) exit
  end do
  print *, time, u(9,9)
end program clock_under_a_pointer
