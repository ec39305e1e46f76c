! Scales a record by its peak and trims its ends, again and again: each loop reads a part of what the last wrote.
program trimmed
  implicit none
  integer, parameter :: n = 12000
  integer :: raw(n), level(n), i, round, peak, total

  total = 0
  do round = 1, 20
    do i = 1, n
      raw(i) = iand(i * (i + round), 4095)
    end do
    peak = maxval(raw(101:n-100))
    level(1:n/2) = raw(1:n/2) * 255 - peak
    level(n/2+1:n-3) = raw(n/2+4:n) - peak
    total = ieor(total, sum(iand(level(7:n-7), 15)))
  end do
  print *, total
end program trimmed
