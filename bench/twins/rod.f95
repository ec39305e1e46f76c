! Heat along a rod, for a hundred steps.
! sizes: 500 2000 8000 20000 50000 200000
program rod
  implicit none
  integer :: i, step
  integer :: n
  real, allocatable :: u(:), v(:)
  read *, n
  allocate (u(n), v(n))
  u = 0
  u(1) = 1
  do step = 1, 100
    do i = 2, n - 1
      v(i) = u(i) + 0.2 * (u(i-1) - 2 * u(i) + u(i+1))
    end do
    u(2:n-1) = v(2:n-1)
  end do
  print *, u(5)
end program rod
