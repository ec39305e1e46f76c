! Sums that round, in the forms that people write: --check must follow each through the clusters' order.
! tolerance: 1e-3
! flags: --check
! flags: --check --strip-size 40
! flags: --check --machine merrimac
program rounded_sums
  implicit none
  integer, parameter :: n = 3001, rows = 150
  real :: x(n), m(70,50), c(3), bins(0:5), y(rows), s, t, u
  double precision :: d
  complex :: z(n)
  integer :: first(rows+1), key(n), i, j

  do i = 1, n
    x(i) = merge(1000.1, -999.7, mod(i, 2) == 1) + 0.01 * mod(i, 7)
    key(i) = mod(i / 64, 6)
  end do
  m = reshape((/ (0.1 * mod(i, 11), i = 1, 3500) /), (/ 70, 50 /))
  z = cmplx(abs(x), 0.1)
  print *, sum(abs(x)), sum(m), sum(m(2:,:) * m(:69,:)), sum(z), dot_product(x, x), sum(exp(m / 8))

  s = 1.0e6
  u = 0
  c = 0.3
  do i = 1, n
    t = s + abs(x(i))
    if (mod(i, 5) /= 0) s = t
    u = merge(u + 0.1, 0.7 + u - 0.2 * i, x(i) > 0)
    c(2) = c(2) + c(1) * abs(x(i))
  end do
  print *, s, u, c

  d = 0
  do j = 1, 50
    do i = 1, 70
      d = d + m(i,j) / 3d0
    end do
  end do
  print *, real(d)

  ! The clusters' parts of these are far larger than any value in the source.
  bins = 1.0e6
  do i = 1, n
    bins(key(i)) = bins(key(i)) + x(i)
  end do
  first(1) = 1
  do i = 1, rows
    first(i+1) = first(i) + 2 * mod(i * 7, 19)
  end do
  do i = 1, rows
    y(i) = 100 + sum(x(first(i):first(i+1)-1))
  end do
  print *, bins, y(::30)
end program rounded_sums
