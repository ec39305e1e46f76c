  ! Five-point Jacobi relaxation of Laplace's equation. The outermost points are the boundary, and stay.
  subroutine mathlib_laplace(u, sweeps)
    real(wp), intent(inout) :: u(:,:)
    integer, intent(in) :: sweeps
    real(wp) :: next(size(u,1),size(u,2))
    integer :: m, n, i, j, sweep

    m = size(u,1)
    n = size(u,2)
    do sweep = 1, sweeps
      do j = 2, n - 1
        do i = 2, m - 1
          next(i,j) = 0.25_wp * (u(i-1,j) + u(i+1,j) + u(i,j-1) + u(i,j+1))
        end do
      end do
      u(2:m-1,2:n-1) = next(2:m-1,2:n-1)
    end do
  end subroutine mathlib_laplace
