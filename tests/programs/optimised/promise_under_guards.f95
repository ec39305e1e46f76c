! The promise of independence holds for the elements that the source touches, not for those that an IF skips.
program promise_under_guards
  implicit none
  integer :: u(40001), a(40, 30), list(60), i, k, s
  u = (/ (mod(i * i, 97), i = 1, 40001) /)
  list = (/ ((i + 1) / 2, i = 1, 60) /)
  a = 0
  print *, u(5)
  !$sf95 independent
  do i = 4, 39000
    if (mod(i, 2) == 0) u(i) = u(i-3) + u(i+3)
  end do
  print *, sum(u)
  !$sf95 independent
  do i = 2, 39000
    if (mod(i, 2) == 0) u(i) = i
    if (mod(i, 2) == 0) u(i+3) = -1
  end do
  print *, sum(u)
  !$sf95 independent
  do i = 1, 60
    s = list(i)
    do k = 1, 40
      if (mod(i + k, 2) == 0) a(k, s) = i + k
    end do
  end do
  print *, sum(a), a(1:4, 1)
end program promise_under_guards
