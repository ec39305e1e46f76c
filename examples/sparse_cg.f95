! Solves Poisson's equation on a square by conjugate gradients, with the matrix in compressed sparse rows.
! tolerance: 1e-3
program sparse_cg
  use mathlib
  implicit none
  integer, parameter :: side = 40, n = side * side
  integer :: first(n + 1), column(5 * n), row, entries, iterations
  real :: value(5 * n), b(n), x(n), y(n)

  entries = 0
  do row = 1, n
    first(row) = entries + 1
    if (row > side) call add(row - side, -1.0)
    if (mod(row, side) /= 1) call add(row - 1, -1.0)
    call add(row, 4.0)
    if (mod(row, side) /= 0) call add(row + 1, -1.0)
    if (row <= n - side) call add(row + side, -1.0)
  end do
  first(n + 1) = entries + 1

  b = 1
  x = 0
  iterations = 200
  call cg(first, column, value, b, x, 1e-4, iterations)

  call spmv(first, column, value, x, y)
  print '(a,i0,a,f8.2)', 'after ', iterations, ' iterations, the greatest x is', maxval(x)
  print '(a,l1)', 'every residual is below 0.01: ', all(abs(b - y) < 0.01)

contains

  subroutine add(at, weight)
    integer, intent(in) :: at
    real, intent(in) :: weight

    entries = entries + 1
    column(entries) = at
    value(entries) = weight
  end subroutine add
end program sparse_cg
