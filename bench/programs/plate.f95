! Relaxation of a small plate until it settles: the grid fits in the SRF.
program plate
  implicit none
  integer, parameter :: n = 100
  real :: u(n,n), next(n,n), change
  integer :: step

  u = 0.0
  u(:,1) = 100.0
  do step = 1, 500
    next(2:n-1,2:n-1) = 0.25 * (u(:n-2,2:n-1) + u(3:,2:n-1) + u(2:n-1,:n-2) + u(2:n-1,3:))
    change = maxval(abs(next(2:n-1,2:n-1) - u(2:n-1,2:n-1)))
    u(2:n-1,2:n-1) = next(2:n-1,2:n-1)
    if (change < 0.25) exit
  end do
  print '(i5,2f10.4)', step, change, u(n/2,5)
end program plate
