! No sum or product leaves the range in the source's order, though some of the terms alone would. The large
! terms are powers of two, so that they cancel exactly.
! remark: it reduces s by multiply
! remark: it reduces s by add
! flags: --check
! flags: --check --strip-size 100 --set clusters.count=2
! flags: --check --machine ft64
program sums_in_range
  implicit none
  integer, parameter :: n = 2003
  real, parameter :: big = 2.0**127
  real :: x(n), y(n), ones(n), m(64,40), s, t
  complex :: z(n)
  integer :: i, j

  x = 2
  x(1) = 0
  print *, product(x)
  do i = 1, n
    x(i) = merge(1.0e30, 1.0e-30, mod(i, 2) == 1)
  end do
  s = 1
  do i = 1, n
    if (i > 2) s = s * x(i)
  end do
  print *, s, product(x), product(x(2:), mask=x(2:) > 0), product(cmplx(x))
  s = 1
  do i = 1, n - 1, 2
    s = s * 1.0e-30 * x(i) * x(i) * x(i+1)
  end do
  print *, s

  do i = 1, n
    x(i) = merge(big, -big, mod(i, 2) == 1)
  end do
  ones = 1
  z = cmplx(x, -x)
  s = 0
  do i = 1, n
    s = s + x(i)
  end do
  print *, s, sum(x(2:)), sum(x(n:1:-1)), dot_product(x, ones), sum(z), dot_product(z, cmplx(ones))

  ! Two terms of one iteration overflow together.
  y = -x
  s = -big
  do i = 1, n
    s = s + x(i) - y(i)
  end do
  print *, s

  ! Terms of one sign, from a start of the other.
  y = 0
  y(1:3) = big
  s = -1.5 * big
  do i = 1, n
    s = s + abs(y(i))
  end do
  print *, s

  ! The clusters take this nest in another order than the source.
  do j = 1, 40
    m(:,j) = merge(big, -big, mod(j, 2) == 1)
  end do
  print *, m(1,1)
  s = big / 2
  t = 0
  do i = 1, 64  ! becomes: on the clusters
    do j = 1, 40
      s = s + m(i,j)
      t = t - m(i,j)
    end do
  end do
  print *, s, t, sum(transpose(m)), sum(sum(m, 2))

  ! The smallest terms are not lost.
  x = 2.0**(-120)
  print *, sum(x)
end program sums_in_range
