! 16 time steps.
program routine
  use mathlib
  implicit none
  integer, parameter :: n = 256
  real :: u(n,n), v(n,n), p(n,n)
  integer :: i, j

  u = 0
  v = 0
  forall (i = 1:n, j = 1:n) p(i,j) = 50000 + iand(i * j, 127)
  call swim(u, v, p, 16, 90.0, 1e5, 1e5)
  print *, u(n,n), v(n,n), p(n,n)
end program routine
