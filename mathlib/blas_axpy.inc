  integer, intent(in) :: n, incx, incy
  real(wp), intent(in) :: alpha, x(*)
  real(wp), intent(inout) :: y(*)
  integer :: first_x, first_y, i

  first_x = 1 + max(-incx, 0) * (n - 1)
  first_y = 1 + max(-incy, 0) * (n - 1)
  if (alpha /= 0) then
    do i = 0, n - 1
      y(first_y + i * incy) = y(first_y + i * incy) + alpha * x(first_x + i * incx)
    end do
  end if
