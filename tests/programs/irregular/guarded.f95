! What a false guard protects must not fault, and must not be stored.
! flags: --check
! flags: --set memory.scatter_add=true --set srf.indexed=true
program guarded
  implicit none
  integer, parameter :: n = 4000
  integer :: at(n), d(n), r(n), small(20), large(3000), i

  do i = 1, n
    at(i) = merge(mod(i * 7, 3000) + 1, (1 - 2 * mod(i, 2)) * 500000 * i, mod(i, 5) > 1)
    d(i) = mod(i, 4) - 1
  end do
  small = (/ (i * i, i = 1, 20) /)
  large = (/ (i, i = 1, 3000) /)
  r = -1

  do i = 1, n  ! becomes: runs on the clusters
    if (at(i) >= 1 .and. at(i) <= 3000) r(i) = large(at(i))
    if (at(i) >= 1 .and. at(i) <= 20) r(i) = small(at(i))
    if (d(i) /= 0) r(i) = r(i) / d(i) + mod(i, d(i))
  end do
  print *, r(:12), sum(r)

  do i = 1, n  ! becomes: runs on the clusters
    if (at(i) >= 1 .and. at(i) <= 3000) large(at(i)) = large(at(i)) + d(i)
  end do
  do i = 1, n  ! becomes: runs on the clusters
    if (at(i) >= 1 .and. at(i) <= 20) small(at(i)) = i
  end do
  print *, sum(large), small
end program guarded
