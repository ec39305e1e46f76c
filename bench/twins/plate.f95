! Forty Jacobi relaxations of a square plate, each with its copy back.
! sizes: 32 64 100 128 160 200 300 512
program plate
  implicit none
  integer :: i, j, step
  integer :: n
  real, allocatable :: u(:,:), v(:,:)
  read *, n
  allocate (u(0:n+1,0:n+1), v(0:n+1,0:n+1))
  u = 0
  u(:, 0) = 1
  do step = 1, 40
    do j = 1, n
      do i = 1, n
        v(i, j) = 0.25 * (u(i-1, j) + u(i+1, j) + u(i, j-1) + u(i, j+1))
      end do
    end do
    u(1:n, 1:n) = v(1:n, 1:n)
  end do
  print *, u(n/2, 3)
end program plate
