! Seven points in three dimensions, copied back.
program cube
  implicit none
  integer, parameter :: n = 64
  integer :: i, j, k, step
  real :: u(n,n,n), next(n,n,n)

  forall (i = 1:n, j = 1:n, k = 1:n) u(i,j,k) = iand(i * j + k, 127)
  do step = 1, 12
    do k = 2, n - 1
      do j = 2, n - 1
        do i = 2, n - 1
          next(i,j,k) = 0.16 * (u(i-1,j,k) + u(i+1,j,k) + u(i,j-1,k) + u(i,j+1,k) + u(i,j,k-1) + u(i,j,k+1))
        end do
      end do
    end do
    u(2:n-1,2:n-1,2:n-1) = next(2:n-1,2:n-1,2:n-1)
  end do
  print *, u(n/2,n/2,n/2)
end program cube
