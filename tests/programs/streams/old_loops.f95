! Induction variables, as the BLAS has them, and forward jumps.
! expect: streamed_fraction >= 0.95
subroutine axpy(n, a, x, incx, y, incy)
  real x(*), y(*)
  ix = 1
  iy = 1
  if (incx < 0) ix = (1 - n) * incx + 1
  do 10 i = 1, n
    y(iy) = y(iy) + a * x(ix)
    ix = ix + incx
    iy = iy + incy
10 continue
end subroutine

program old_loops
  parameter (n = 2000)
  real x(2 * n), y(3 * n), packed(40 * 50)
  k = 0
  do i = 1, n
    k = k + 1
    x(k) = mod(i, 11) - 5
    k = k + 1
    x(k) = k
  end do
  y = 1
  call axpy(n, 0.5, x, -2, y, 3)
  m = 0
  do 20 j = 1, 50
    do 20 i = 1, 40
      m = m + 1
20 packed(m) = i * x(j)
  do 50 i = 1, 2 * n
    if (x(i)) 30, 50, 40
30  y(i) = -y(i)
    go to 50
40  if (x(i) > 100) go to 50
    y(i) = y(i) * x(i)
50 continue
  print *, k, m, y(1:8), y(3 * n - 2), packed(1999)
end program
