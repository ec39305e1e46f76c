! 32 sweeps.
program routine
  use mathlib
  implicit none
  integer, parameter :: n = 256
  real :: u(n,n)
  integer :: i, j

  forall (i = 1:n, j = 1:n) u(i,j) = iand(i * j, 127)
  call laplace(u, 32)
  print *, u(n/2,n/2)
end program routine
