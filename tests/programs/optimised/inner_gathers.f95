! Gathers from large tables in inner loops: through a second table, under an IF, and in a loop within a loop.
! flags: --set clusters.count=1
! flags: --machine ft64
program gathers
  implicit none
  integer, parameter :: n = 1501, most = 12, m = 4000
  real :: x(2, m), y(n), z(n), s
  integer :: near(most, n), found(n), map(m), i, j, k
  do i = 1, m
    x(1, i) = mod(i, 19); x(2, i) = mod(i, 7); map(i) = 1 + mod(i * 13, m)
  end do
  do i = 1, n
    found(i) = mod(i, most + 1)
    do k = 1, most
      near(k, i) = merge(1 + mod(i * k * 31, m), -5, k <= found(i))
    end do
  end do
  print *, near(1, 1)
  do i = 1, n   ! becomes: each cluster runs the loops inside it in order
    s = 1
    do k = 1, found(i)
      s = 0.5 * s + x(1, near(k, i)) * x(2, near(k, i))
    end do
    y(i) = s
  end do
  print *, y(5), y(700), y(n)
  do i = 1, n   ! becomes: each cluster runs the loops inside it in order
    s = 1
    do j = 1, 9
      s = s * 0.25 + x(2, map(i + j))
      do k = 1, 10
        if (k <= found(i)) s = 0.5 * s + x(1, map(near(k, i)) / j + 1 - 1 / j)
      end do
    end do
    z(i) = s
  end do
  print *, z(5), z(700), z(n)
end program gathers
