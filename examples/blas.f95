! The largest eigenvalue of a matrix by the power method, in calls of the BLAS that nothing here defines.
program power
  implicit none
  integer, parameter :: n = 150
  real :: a(n,n), x(n), y(n), eigenvalue
  real, external :: sdot
  integer :: i, j, step

  forall (i = 1:n, j = 1:n) a(i,j) = real(min(i, j)) / n
  x = 1

  do step = 1, 12
    call sscal(n, 1 / sqrt(sdot(n, x, 1, x, 1)), x, 1)
    call sgemv('N', n, n, 1.0, a, n, x, 1, 0.0, y, 1)
    eigenvalue = sdot(n, x, 1, y, 1)
    x = y
  end do

  print '(a,f8.2)', 'the largest eigenvalue is', eigenvalue
end program power
