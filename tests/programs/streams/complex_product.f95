! A product of complex matrices gets a register tile, from planes; one that EQUIVALENCE can see into does not.
program complex_product
  implicit none
  integer, parameter :: n = 40
  complex :: a(n, n), seen(n, n)
  complex, allocatable :: c(:, :)
  real :: parts(2 * n * n)
  equivalence (seen, parts)
  integer :: i, j, k
  forall (i = 1:n, j = 1:n) a(i, j) = cmplx(mod(i, 5), j - 20)
  allocate (c(0:n - 1, n))
  c = 1
  do j = 1, n
    do k = 1, n
      c(:, j) = c(:, j) + a(:, k) * conjg(a(j, k))
    end do
  end do
  seen = a
  seen(:4, :4) = matmul(seen(:4, :), seen(:, :4))
  print *, c(0, 1), c(n - 1, n), parts(3:4), maxloc(abs(c(:, 7) - 1000))
end program
