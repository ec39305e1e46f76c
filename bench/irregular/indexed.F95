! Uses a table of ENTRIES at n scattered places: it looks them up, or with -DADDING adds to them.
program indexed
  implicit none
  integer, parameter :: n = 262144
  integer :: places(n), values(n), table(0:ENTRIES - 1), i

  do i = 1, n
    places(i) = iand(ieor(i * 2657, ishft(i * 7919, -7)), ENTRIES - 1)
    values(i) = iand(i, 7)
  end do
  table = (/ (iand(i, 63), i = 1, ENTRIES) /)
  call work()
  print *, sum(values), sum(table)

contains

  subroutine work()
    do i = 1, n
#ifdef ADDING
      table(places(i)) = table(places(i)) + values(i)
#else
      values(i) = table(places(i))
#endif
    end do
  end subroutine work
end program indexed
