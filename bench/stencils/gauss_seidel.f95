! Five points in two dimensions, in place: a wavefront.
program gauss_seidel
  implicit none
  integer, parameter :: n = 500
  integer :: i, j, step
  real :: u(n,n)

  forall (i = 1:n, j = 1:n) u(i,j) = iand(i * j, 127)
  do step = 1, 4
    do j = 2, n - 1
      do i = 2, n - 1
        u(i,j) = 0.25 * (u(i-1,j) + u(i+1,j) + u(i,j-1) + u(i,j+1))
      end do
    end do
  end do
  print *, u(n/2,n/2)
end program gauss_seidel
