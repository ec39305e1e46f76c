! Small changes of style that must not keep a loop from the clusters.
! flags: --machine ft64 --check
! flags: --machine ft64 --disable interchange
program styles
  implicit none
  integer, parameter :: n = 60, m = 3000
  real :: u(n, n), q, top, low, x(3, 2, m)
  double precision :: wide(m)
  integer :: a(m), i, j, k
  u = 0
  u(1, :) = 1
  print *, u(1, 1)
  do j = 2, n - 1                          ! becomes: skewed into a wavefront
    do i = 2, n - 1
      q = (u(i, j-1) + u(i, j+1) + u(i-1, j) + u(i+1, j)) / 4
      u(i, j) = u(i, j) + 1.5 * (q - u(i, j))
    end do
  end do
  print *, u(5, 5), q
  wide = (/ (mod(7 * i, 1001) / 3d0, i = 1, m) /)
  top = 0
  low = 50
  do i = 1, m
    top = real(max(wide(i), dble(top)))
    if (wide(i) + 0.1d0 < low) low = real(wide(i) + 0.1d0)
  end do
  print *, top, low
  a = (/ (i, i = 1, m) /)
  do k = -1100, 1100, 220
    do i = 1101, 1900                      ! becomes: which the host tests
      a(i) = iand(a(i + k) + 1, 1023)
    end do
  end do
  print *, sum(a)
  x = 1
  print *, x(1, 1, 1)
  do i = 1, m                              ! becomes: runs on the clusters
    call mix(x(1, 1, i), x(1, 2, i), i)
  end do
  print *, x(:, :, m)
end program styles

subroutine mix(x, y, i)
  integer :: i
  real :: x(3), y(3)
  y(1) = y(1) - x(2) * i
  y(2) = y(2) + x(3)
  x(1) = y(3) / (-0.5)
end subroutine mix
