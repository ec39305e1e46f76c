! Jacobi steps in the stream organisation that a macro names. DOT_PRODUCT needs --disable expansion+interchange.
program organisation
  implicit none
  integer, parameter :: n = 256, steps = 40
  real :: a(n,n), b(n), d(n), x(n), r(n)
  integer :: i, j, step

  do j = 1, n
    do i = 1, n
      a(i,j) = 0.03125 * real(1 + iand(ishft((i + 7) * (j + 7), -4), 31))  ! symmetric
    end do
    b(j) = real(100 + iand(ishft(j*j, -3), 63))
  end do
  d = real(n)
  x = 0

  do step = 1, steps
    r = b
#if defined(DOT_PRODUCT)
    do i = 1, n
      r(i) = r(i) - dot_product(a(:,i), x)
    end do
#elif defined(SCRATCHPAD)
    !$sf95 tile(24, 256)
    do i = 1, n
      do j = 1, n
        r(i) = r(i) - a(j,i) * x(j)
      end do
    end do
#else
#ifdef ROW_PRODUCT
    !$sf95 tile(1, 256)
#endif
    do j = 1, n
      do i = 1, n
        r(i) = r(i) - a(i,j) * x(j)
      end do
    end do
#endif
    x = r / d
  end do
  print '(3es12.3)', x(1), x(n), sum(x)
end program organisation
