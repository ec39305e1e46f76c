! Indexed and ragged sums and products that stay in range only in the source's order.
! flags: --check
! flags: --check --strip-size 100 --set memory.scatter_add=true
program updates_in_range
  implicit none
  integer, parameter :: n = 4000, rows = 200
  real, parameter :: big = 2.0**127
  real :: x(n), w(n), bins(0:7), wide(0:199), f(0:99), y(rows), s
  integer :: key(n), first(rows+1), i, k

  do i = 1, n
    x(i) = merge(big, -big, mod(i, 2) == 1)
    w(i) = merge(1.0e30, 1.0e-30, mod(i, 2) == 1)
    key(i) = mod((i - 1) / 50, 8)
  end do

  bins = big / 2
  do i = 1, n  ! becomes: with a copy in each cluster's scratchpad
    bins(key(i)) = bins(key(i)) + x(i)
  end do
  print *, bins
  wide = 0
  do i = 1, n - 1
    wide(key(i)) = wide(key(i)) + x(i)
  end do
  print *, wide(0:7)
  bins = -big
  do i = 1, n
    bins(key(i)) = bins(key(i)) + x(i) + x(i)
  end do
  print *, bins
  bins = 1
  do i = 1, n
    bins(key(i)) = bins(key(i)) * w(i)
  end do
  print *, bins

  ! Each place has a loop of its own. In the second, the terms are read before they are overwritten.
  w = 1
  w(::40) = big
  f = 0
  do i = 1, n  ! becomes: becomes 2, each with one update
    f(key(i)) = f(key(i)) + w(i)
    f(iand(key(i), 7)) = f(iand(key(i), 7)) - w(i)
  end do
  print *, f(0:7)
  do i = 1, n  ! becomes: becomes 3, each with one update
    s = w(i)
    f(key(i)) = f(key(i)) + s
    f(iand(key(i), 7)) = f(iand(key(i), 7)) - s
    w(i) = min(s, 0.5)
  end do
  print *, f(0:7), sum(w)

  first(1) = 1
  do i = 1, rows
    first(i+1) = first(i) + mod(i * 7, 37)
  end do
  do i = 1, rows  ! becomes: is flattened
    s = 0
    do k = first(i), first(i+1) - 1
      s = s + x(k)
    end do
    y(i) = s
  end do
  print *, y(::13), count(abs(y) > big)

  ! This one writes an array, and each row starts from a large value.
  y = -big / 2
  do i = 1, rows  ! becomes: is flattened
    do k = first(i), first(i+1) - 1
      y(i) = y(i) + x(k)
      w(k) = k
    end do
  end do
  print *, y(::13), count(abs(y) > 1.5 * big), w(first(rows+1) - 1)

  s = 0
  k = 0
  do i = 1, n - 3  ! becomes: segmented scan by add
    s = s + x(i)
    if (mod(i, 41) == 0) then
      k = k + 1
      y(k) = s
      s = 0
    end if
  end do
  print *, y(1:k:7), s
end program updates_in_range
