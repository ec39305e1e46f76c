! The lags of these nests have so many bounds that they must not be projected out.
! flags: --disable reuse --set memory.clock_mhz=20
program many_lags
  implicit none
  integer, parameter :: l = 13, m = 10, n = 9, steps = 9
  integer :: v(18), levels(-1:l + 2, -1:m + 2, -1:n + 2, 2), a(-1:l + 2, -1:m + 2, -1:n + 2)
  integer :: old, new, i, j, k, t
  v = [(mod(7 * i, 19), i = 1, 18)]
  levels = 3
  a = reshape([(mod(i * i, 97), i = 1, size(a))], shape(a))
  print *, v
  do t = 1, steps
    old = 1 + mod(t, 2)
    new = 3 - old
    do k = 1, n
      do j = 1, m
        do i = 1, l - 1
          if (v(i) > 9) levels(i, j, k, old) = iand(3 * a(i + 1, j, k) + 2 * a(i, j, k + 1) + 1, 4095)
        end do
      end do
    end do
    levels(1, 1:m, n, new) = t
    a(l, 1, n) = v(t)
  end do
  print *, levels, a
end program many_lags
