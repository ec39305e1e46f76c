! Scalars and elements that end each iteration with the value that they began with.
! flags: --disable shapes
! flags: --set clusters.scratchpad_words=0
program unchanged
  implicit none
  integer, parameter :: n = 2000
  integer :: u(n), v(n), k(n), few(16), many(5000), i, j, s, p, old, count
  real :: x(n), y(n), dt, saved
  do i = 1, n
    u(i) = mod(i * 7, 1000)
    k(i) = mod(i * 11, 16) + 1
    x(i) = i
  end do
  few = u(:16)
  many = 3
  v = 0
  s = u(100)
  dt = x(3)
  p = 0
  print *, s

  do i = 1, n  ! becomes: runs on the clusters
    if (u(i) > s) then
      s = s
      p = i
    end if
  end do
  print *, s, p

  do i = 1, n  ! becomes: runs on the clusters
    saved = dt
    dt = x(i)
    y(i) = dt * dt
    dt = saved
  end do
  print *, y(n), dt, saved

  do i = 1, n
    old = few(3)
    few(3) = u(i)
    v(i) = few(3) + old + s
    few(3) = old
    s = s + 0
  end do
  print *, sum(v), few(3), old

  do i = 1, n
    old = s
    s = u(i) + i
    if (s > 2500) exit
    v(i) = old
    s = old
  end do
  print *, i, s, old, sum(v)

  count = 0
  do i = 1, n
    if (u(i) < p / 4) then
      count = count + 1
      v(count) = p
    end if
    p = p
  end do
  print *, count, sum(v)

  do i = 1, n
    old = few(k(i))
    few(k(i)) = i
    v(i) = old + few(k(i))
    few(k(i)) = old
  end do
  print *, sum(v), sum(few)

  do i = 1, n
    old = many(u(i) + 1)
    many(u(i) + 1) = 0
    v(i) = old + i
    many(u(i) + 1) = old
  end do
  print *, sum(v), sum(many)

  do i = 1, n
    if (u(i) > 9) few(k(i)) = few(k(i))
    u(i) = u(i)
    v(i) = i
  end do
  print *, sum(v), sum(few), sum(u)

  j = k(5)
  do i = 1, n
    j = j
    v(i) = few(j) + u(i) / j
  end do
  print *, sum(v)
end program
