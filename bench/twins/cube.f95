! Ten steps of heat in a cube.
! sizes: 16 24 40 64
program cube
  implicit none
  integer :: i, j, k, step
  integer :: n
  real, allocatable :: u(:,:,:), v(:,:,:)
  read *, n
  allocate (u(n,n,n), v(n,n,n))
  u = 0
  u(:, :, 1) = 1
  do step = 1, 10
    do k = 2, n - 1
      do j = 2, n - 1
        do i = 2, n - 1
          v(i, j, k) = (u(i-1, j, k) + u(i+1, j, k) + u(i, j-1, k) + u(i, j+1, k) &
                        + u(i, j, k-1) + u(i, j, k+1)) * 0.16
        end do
      end do
    end do
    u(2:n-1, 2:n-1, 2:n-1) = v(2:n-1, 2:n-1, 2:n-1)
  end do
  print *, u(n/2, n/2, 3)
end program cube
