! Maxwell's equations in two dimensions: three fields, each updated in place, and a source.
program fdtd
  implicit none
  integer, parameter :: n = 500
  integer :: i, j, step
  real :: ex(n,n), ey(n,n), hz(n,n)

  ex = 0
  ey = 0
  hz = 0
  do step = 1, 32
    ex(:,2:) = ex(:,2:) + 0.5 * (hz(:,2:) - hz(:,:n-1))
    ey(2:,:) = ey(2:,:) - 0.5 * (hz(2:,:) - hz(:n-1,:))
    do j = 1, n - 1
      do i = 1, n - 1
        hz(i,j) = hz(i,j) + 0.5 * (ex(i,j+1) - ex(i,j) - ey(i+1,j) + ey(i,j))
      end do
    end do
    hz(n/2,n/2) = hz(n/2,n/2) + sin(0.3 * step)
  end do
  print *, hz(n/2+5,n/2)
end program fdtd
