! The largest eigenvalue of a dense matrix, by twenty power iterations.
! sizes: 50 100 150 200 300 500
program power
  implicit none
  integer :: i, j, step
  real :: largest
  integer :: n
  real, allocatable :: a(:,:), x(:), y(:)
  read *, n
  allocate (a(n,n), x(n), y(n))
  do j = 1, n
    do i = 1, n
      a(i, j) = 1.0 / (i + j)
    end do
  end do
  x = 1
  do step = 1, 20
    y = 0
    do j = 1, n
      do i = 1, n
        y(i) = y(i) + a(i, j) * x(j)
      end do
    end do
    largest = maxval(y)
    x = y / largest
  end do
  print *, largest
end program power
