! Scatters and updates whose indices repeat, in tables of three sizes.
! flags: --check
! flags: --set memory.scatter_add=true --set srf.indexed=true
! flags: --set clusters.scratchpad_words=16 --strip-size 200
program updates
  implicit none
  integer, parameter :: n = 6007
  integer :: key(n), old(n), small(0:31), middle(0:999), large(0:49999), i, j
  real :: w(n), sums(0:999)

  do i = 1, n
    key(i) = mod(mod(i * i, 1009) * 47, 50000)
    w(i) = 0.5 * mod(i, 7)
  end do
  small = 0
  middle = 0
  large = 0
  sums = 0

  do i = 1, n  ! becomes: with a copy in each cluster's scratchpad
    small(iand(key(i), 31)) = small(iand(key(i), 31)) + 1
  end do
  print *, small

  do i = 1, n  ! becomes: runs on the clusters
    sums(mod(key(i), 1000)) = sums(mod(key(i), 1000)) + w(i)
  end do
  print *, sums(::97), sum(sums)

  ! The order matters here.
  do i = 1, n  ! becomes: runs on the clusters
    old(i) = middle(mod(key(i), 1000))
    middle(mod(key(i), 1000)) = iand(3 * old(i) + i, 1023)
  end do
  print *, old(n-9:), sum(old), sum(middle)

  do i = 1, n  ! becomes: runs on the clusters
    if (w(i) > 1) large(key(i)) = large(key(i)) + i
  end do
  print *, large(key(:8)), sum(large), count(large > 0)

  do i = 1, n  ! becomes: runs on the clusters
    if (w(i) < 2) large(key(i)) = -i
  end do
  print *, large(key(:8)), sum(large)

  do i = 1, n  ! becomes: becomes 3, each with one update
    w(i) = w(i) + 0.25
    if (key(i) < 100) cycle
    j = mod(key(i), 998)
    sums(j) = sums(j) + w(i)
    sums(j+1) = sums(j+1) - 2 * w(i)
    if (j > 500) sums(i / 7) = 1 + sums(i / 7)
  end do
  print *, sums(::97), sum(sums), j

  do i = 1, n  ! becomes: as a table
    old(i) = small(iand(i * 5, 31)) + middle(mod(key(i), 1000))
  end do
  print *, sum(old)
end program updates
