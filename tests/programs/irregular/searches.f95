! Loops that end early. Nothing after the exit may show, and nothing there may fault.
! flags: --check
! flags: --strip-size 64
program searches
  implicit none
  integer, parameter :: n = 9000
  integer :: a(n), b(n), place(n), i, k, s, wanted

  do i = 1, n
    a(i) = i + mod(i, 3)
    place(i) = merge(n + 1 - i, huge(i), i <= 7000)
  end do

  do wanted = -5, 11000, 2751
    b = 0
    s = 0
    do i = 1, n  ! becomes: runs on the clusters
      b(i) = 2 * a(i)
      if (a(i) >= wanted) exit
      s = s + iand(a(i), 15)
    end do
    print *, i, s, count(b /= 0)
  end do

  ! Beyond the exit, the subscript is out of bounds and the divisor is zero.
  s = 0
  do i = 1, n  ! becomes: runs on the clusters
    if (place(i) > n) exit
    s = s + a(place(i)) / max(7001 - i, 0)
  end do
  print *, i, s

  a(8123) = -1
  k = 1
  do while (a(k) > 0)  ! becomes: runs on the clusters
    k = k + 1
  end do
  print *, k

  do i = n, 1, -1  ! becomes: runs on the clusters
    if (a(i) == 303) then
      print *, 'found at', i
      exit
    end if
  end do
end program searches
