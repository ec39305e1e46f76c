! Solves a dense, diagonally dominant system with the library's jacobi.
program solve
  use mathlib
  implicit none
  integer, parameter :: n = 200
  real :: a(n,n), b(n), x(n)
  integer :: i, j, steps

  forall (i = 1:n, j = 1:n) a(i,j) = 1.0 / (1 + abs(i - j))**2
  forall (i = 1:n) a(i,i) = 3
  b = 1
  x = 0

  call jacobi(a, b, x, max_steps=100, tolerance=1e-6, steps=steps)

  print '(a,i0,a,3f10.6)', 'after ', steps, ' steps, x begins with', x(1:3)
  print '(a,l1)', 'every residual is below 1e-5: ', all(abs(b - matmul(a, x)) < 1e-5)
end program solve
