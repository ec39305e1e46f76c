  integer, intent(in) :: n, incx, incy
  real(wp), intent(in) :: x(*), y(*)
  real(wp) :: total
  integer :: first_x, first_y, i

  first_x = 1 + max(-incx, 0) * (n - 1)
  first_y = 1 + max(-incy, 0) * (n - 1)
  total = 0
  do i = 0, n - 1
    total = total + x(first_x + i * incx) * y(first_y + i * incy)
  end do
