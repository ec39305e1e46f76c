! Five points in two dimensions, with edges that copy their neighbours.
program insulated
  implicit none
  integer, parameter :: n = 500
  integer :: i, j, step
  real :: u(n,n), next(n,n)

  forall (i = 1:n, j = 1:n) u(i,j) = iand(i * j, 127)
  do step = 1, 32
    do j = 2, n - 1
      do i = 2, n - 1
        next(i,j) = 0.25 * (u(i-1,j) + u(i+1,j) + u(i,j-1) + u(i,j+1))
      end do
    end do
    u(2:n-1,2:n-1) = next(2:n-1,2:n-1)
    u(1,:) = u(2,:)
    u(n,:) = u(n-1,:)
    u(:,1) = u(:,2)
    u(:,n) = u(:,n-1)
  end do
  print *, u(n/2,n/2)
end program insulated
