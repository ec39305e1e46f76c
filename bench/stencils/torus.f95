! Diffusion on a doubly periodic grid, written with CSHIFT, with a line of output every 50 steps.
program torus
  implicit none
  integer, parameter :: n = 400, m = 300, steps = 100
  real :: u(n,m)
  integer :: i, j, step
  forall (i = 1:n, j = 1:m) u(i,j) = mod(7 * i + j * j, 31)
  do step = 1, steps
    u = u + 0.1 * (cshift(u, 1, 1) + cshift(u, -1, 1) + cshift(u, 1, 2) + cshift(u, -1, 2) - 4 * u)
    if (mod(step, 50) == 0) print '(i5, 2es15.7)', step, u(1,1), maxval(u)
  end do
end program torus
