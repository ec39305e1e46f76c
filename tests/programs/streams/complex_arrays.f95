! Complex arrays stream as records of two words.
! expect: streamed_fraction >= 0.95
! tolerance: 1e-5
program complex_arrays
  implicit none
  integer, parameter :: n = 3000
  complex :: x(n), y(n), w, total
  real :: size(n)
  integer :: i
  do i = 1, n
    x(i) = cmplx(mod(i, 7), 1 + mod(i, 5))
  end do
  w = (0.6, 0.8)
  y = w * conjg(x) + 2
  do i = 2, n - 1
    x(i) = (y(i - 1) + y(i + 1)) / x(i)
  end do
  size = abs(x)
  total = dot_product(x, y)
  print *, x(2), y(n), total, sum(size)
end program
