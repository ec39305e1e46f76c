  integer, intent(in) :: n, incx
  real(wp), intent(in) :: alpha
  real(wp), intent(inout) :: x(*)
  integer :: i

  if (incx > 0) then
    do i = 0, n - 1
      x(1 + i * incx) = alpha * x(1 + i * incx)
    end do
  end if
