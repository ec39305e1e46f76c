! Eliminations as they are usually written, whose updates must each become one nest.
! flags: --machine ft64
program eliminations
  implicit none
  integer, parameter :: n = 70
  integer :: a(n, n), v(n), w(n), t(n), f, i, j, k, l

  a = reshape([(mod(i * 37, 101), i = 1, n * n)], shape(a))
  v = [(i, i = 1, n)]

  ! The update leaves the factor's element alone.
  do k = 1, n - 1
    do j = k + 1, n  ! becomes: this loop runs on the clusters
      a(k+1:, j) = iand(a(k+1:, j) - a(k+1:, k) * a(k, j), 255)
    end do
  end do
  print *, sum(a), a(n, n)

  ! It overwrites it.
  do k = 1, n - 1
    l = k + mod(v(k), n - k)
    do i = k + 1, n  ! becomes: f becomes an array
      f = a(i, l) + 1
      do j = k, n
        a(i, j) = iand(a(i, j) - f * a(k, j), 255)
      end do
      v(i) = iand(v(i) - f * v(k), 255)
    end do
  end do
  print *, sum(a), sum(v)

  do k = 1, n
    do i = 1, n  ! becomes: f becomes an array
      if (i == k) cycle
      f = a(i, k) + 3
      a(i, :) = iand(a(i, :) - f * a(k, :) + 1, 255)
    end do
  end do
  print *, sum(a), a(3, 5)

  do k = 1, n
    do j = k + 1, n  ! becomes: it runs as a rectangle
      a(j:, j) = iand(a(j:, j) - a(j:, k) * a(j, k), 255)
    end do
  end do
  print *, sum(a), a(n, n)

  do i = 1, n  ! becomes: is distributed into 2 nests
    w(i) = 0
    do j = 1, n
      v(j) = v(j) + i * a(j, i)
      w(i) = w(i) + j * a(j, i)
    end do
  end do
  print *, sum(v), sum(w)

  do j = 1, n  ! becomes: t(j) becomes a scalar
    do i = 2, n
      t(j) = a(i, j) + w(i)
      a(i, j) = 2 * t(j)
    end do
    t(j) = a(1, j) - 1
    a(1, j) = t(j)
  end do
  print *, sum(a), sum(t)
end program
