! Five points in two dimensions, between two time levels that change places.
program ping_pong
  implicit none
  integer, parameter :: n = 500
  integer :: i, j, step
  integer :: old
  real :: u(n,n,0:1)

  forall (i = 1:n, j = 1:n) u(i,j,:) = iand(i * j, 127)
  old = 0
  do step = 1, 32
    do j = 2, n - 1
      do i = 2, n - 1
        u(i,j,1-old) = 0.25 * (u(i-1,j,old) + u(i+1,j,old) + u(i,j-1,old) + u(i,j+1,old))
      end do
    end do
    old = 1 - old
  end do
  print *, u(n/2,n/2,old)
end program ping_pong
