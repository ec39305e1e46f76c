! Row product: a kernel call adds one row of the matrix, times one element of x, to all of r.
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
    !$sf95 tile(1, 256)
    do j = 1, n
      do i = 1, n
        r(i) = r(i) - a(i,j) * x(j)
      end do
    end do
    x = r / d
  end do
  print '(3es12.3)', x(1), x(n), sum(x)
end program organisation
