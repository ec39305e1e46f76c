! Recurrences that are no running sum keep the source's order and its roundings.
! flags: --set clusters.count=2
! flags: --machine ft64 --strip-size 100
program chains
  implicit none
  integer, parameter :: n = 3001
  real :: x(n), y(n), z(n), p, q, next
  integer :: seed, i
  seed = 2026
  do i = 1, n                              ! becomes: needs seed from the one before
    seed = iand(seed * 1093 + 18257, 1048575)
    x(i) = seed * (1.0 / 1048576) - 0.5
  end do
  print *, seed, x(n)
  y(1:3) = 1
  do i = 4, n                              ! becomes: take that recurrence in order
    y(i) = 0.5 * y(i-1) - 0.3 * y(i-3) + x(i)
  end do
  print *, y(n-3:n)
  p = 1
  q = 0
  do i = n, 1, -1                          ! becomes: needs q and p from the one before
    next = 0.9 * p - 0.2 * q + x(i) * y(i)
    if (next > 1.0) next = next - 1.5
    q = p
    p = next
    z(i) = p - q
  end do
  print *, p, q, z(1), z(1500)
end program chains
