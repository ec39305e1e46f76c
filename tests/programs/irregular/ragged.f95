! Rows of every length: none, a few, and more than a strip.
! flags: --check
! flags: --strip-size 256
! flags: --disable flatten
program ragged
  implicit none
  integer, parameter :: rows = 900, most = 16000
  integer :: first(rows + 1), column(most), top(rows), i, k, step
  real :: value(most), x(rows), y(rows), s

  first(1) = 1
  do i = 1, rows
    first(i+1) = first(i) + merge(5000, mod(i * i, 7), i == 300 .or. i == rows - 7)
    x(i) = mod(i, 5)
  end do
  do k = 1, most
    column(k) = 1 + mod(k * 31, rows)
    value(k) = mod(k, 3) - 1
  end do

  do step = 1, 2
    do i = 1, rows  ! becomes: is flattened
      s = 0
      do k = first(i), first(i+1) - 1
        s = s + value(k) * x(column(k))
      end do
      y(i) = s
    end do
    x = mod(y, 8.0)
  end do
  print *, y(::53), y(300), sum(y)

  ! Each entry needs its row's sum.
  do i = 1, rows  ! becomes: is flattened
    s = 1
    do k = first(i), first(i+1) - 1
      s = s + abs(value(k))
    end do
    do k = first(i), first(i+1) - 1
      value(k) = value(k) * s
    end do
  end do
  print *, value(::997), sum(value)

  do i = 1, rows  ! becomes: is flattened
    top(i) = -1
    do k = first(i), first(i+1) - 1
      top(i) = max(top(i), column(k) - k + first(i))
    end do
  end do
  print *, top(::53), sum(top)

  k = 0
  do i = 1, rows  ! becomes: is flattened
    column(k+1:k+first(i+1)-first(i)) = top(i)
    k = k + first(i+1) - first(i)
  end do
  print *, k, column(::997), sum(column)

  ! These rows overlap, and some end before they begin.
  first(2::2) = 3
  y = 0
  do i = 1, 200
    do k = first(i), first(i+1) - 1
      y(i) = y(i) + value(k)
    end do
  end do
  print *, y(190:200), sum(y)
end program ragged
