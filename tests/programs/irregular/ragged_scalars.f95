! Scalars, counters and shapes that pass between the parts of a ragged nest, its rows, and what follows it.
program ragged_scalars
  implicit none
  integer, parameter :: n = 3000
  integer :: first(n+1), a(8*n), b(8*n), x(n), y(n), z(n), w(2, n), i, j, k, s, t, c, step
  first(1) = 1
  do i = 1, n
    first(i+1) = first(i) + mod(i * 5, 8)
    x(i) = mod(i * 37, 101)
  end do
  a = (/ (mod(j * 13, 97), j = 1, 8 * n) /)
  b = 0; y = 0; z = 0; w = 0; c = 0

  ! Two parts may set a flag.
  do i = 1, n
    if (x(i) < 0) c = 1
    do j = first(i), first(i+1) - 1
      b(j) = a(j) * x(i)
      if (a(j) == 0) c = 2
    end do
  end do
  print *, c, sum(b)

  ! The last row is empty.
  do i = 1, n
    do j = first(i), first(i+1) - 1
      t = a(j) + 1
      y(i) = y(i) + t
    end do
    do j = first(i), first(i+1) - 1
      t = a(j) * y(i)
      b(j) = t
    end do
  end do
  print *, t, sum(b)

  ! Each row picks its accumulator.
  do i = 1, n  ! becomes: this ragged nest is flattened
    k = 1
    if (x(i) > 50) k = 2
    do j = first(i), first(i+1) - 1
      w(k, i) = w(k, i) + a(j)
    end do
  end do
  print *, sum(w(1, :)), sum(w(2, :))

  ! The second nest goes on from a scalar that the first reads.
  c = x(5)
  do i = 1, n
    s = 0
    do j = first(i), first(i+1) - 1
      s = s + a(j)
    end do
    y(i) = s + c
  end do
  do i = 1, n
    do j = first(i), first(i+1) - 1
      c = c + a(j)
    end do
    z(i) = c
  end do
  print *, sum(y), z(1), z(n)

  ! The counter of a second inner loop is used.
  do i = 1, n
    s = 0
    do j = first(i), first(i+1) - 1
      s = s + a(j)
    end do
    t = 0
    do k = first(i), first(i+1) - 1
      t = t + a(k) * a(k)
    end do
    y(i) = s + t
    z(i) = k
  end do
  print *, k, sum(y), sum(z)

  ! The steps change all rows but the first.
  do step = 1, 4
    do i = 1, n
      do j = first(i), first(i+1) - 1 + (i - 1) / 1000 * step
        y(i) = y(i) + a(j)
      end do
    end do
  end do
  print *, sum(y)
end program ragged_scalars
