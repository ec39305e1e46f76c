! Searches in a nest, in a loop that runs down, before a tally, with a work array, and in a small table.
! flags: --machine merrimac
program outer_vector_forms
  implicit none
  integer, parameter :: n = 3000, m = 2000
  integer :: table(m), link(m), key(n), y(n), grid(30, 100), counts(0:63), small(40), w(4), i, j, p, most
  table = [(3 * i, i = 1, m)]
  link = [(mod(i * 37, i / 2 + 1), i = 1, m)]
  key = [(mod(i * 977, 3 * m), i = 1, n)]
  small = table(50::50)

  do j = 1, 100   ! becomes: together
    do i = 1, 30
      grid(i, j) = place(table, key(i + j) + j)
    end do
  end do
  print *, sum(grid), grid(7, ::33)

  most = 0
  do i = n, 1, -1   ! becomes: together
    w = key(i)
    p = 1 + mod(key(i), m)
    do while (p /= 0)
      w(1 + mod(p, 4)) = table(p)
      most = max(most, table(p) - p)
      p = link(p)
    end do
    y(i) = w(1) + 2 * w(2) - w(3) * w(4)
  end do
  print *, most, y(::701)

  counts = 0
  do i = 1, n   ! becomes: together
    p = iand(place(table, key(i)), 63)
    counts(p) = counts(p) + 1
  end do
  print *, counts(::9)

  do i = 1, n   ! becomes: each cluster runs the loops inside it in order
    y(i) = place(small, key(i))
  end do
  print *, sum(y)

  do i = 1, n   ! becomes: j is read after the loop
    p = 1 + mod(key(i), m)
    j = 0
    do while (p /= 0)
      j = 2 * j + mod(p, 3)
      p = link(p)
    end do
  end do
  print *, j
contains
  integer function place(sorted, wanted)
    integer, intent(in) :: sorted(:), wanted
    integer :: low, high, middle
    low = 1
    high = size(sorted)
    do while (low <= high)
      middle = (low + high) / 2
      if (sorted(middle) == wanted) then
        place = middle
        return
      else if (sorted(middle) < wanted) then
        low = middle + 1
      else
        high = middle - 1
      end if
    end do
    place = -low
  end function
end program outer_vector_forms
