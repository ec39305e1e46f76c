! Shifts, SPREAD, searches, and reductions with DIM or MASK.
! expect: streamed_fraction >= 0.95
program array_functions
  implicit none
  integer, parameter :: m = 200, n = 120
  integer :: a(m, n), b(m, n), rows(m), columns(n), i, j
  real :: v(m * n)
  forall (i = 1:m, j = 1:n) a(i, j) = mod(i * 37 + j * j, 1009)
  b = cshift(a, 1) + cshift(a, -2, 2) - eoshift(a, 3, 7) + eoshift(a, -1, dim=2)
  rows = sum(b, 2) + maxval(a, 2, b > 500)
  columns = count(a > b, 1) + minloc(b, 1)
  b = b + spread(rows, 2, n) - spread(columns, 1, m)
  v = reshape(b, shape(v))
  print *, maxloc(b), minloc(v, v > 0), maxloc(v, 1), sum(a, a > b / 100), b(m, n), any(b == 7)
  call rotate(b, m - 1)
  call rotate(a, 1)
  print *, b(1:2, 1), b(m - 2:, n), a(1, 1:2)
contains
  subroutine rotate(c, rows)
    integer :: rows, c(:, :)
    c(:rows, :) = cshift(c(:rows, :), 2) - 3 * cshift(c(:rows, :), -3) + cshift(c(:rows, :), -1, 2)
  end subroutine
end program
