! A loop goes on from where its counter stopped, and the counter of a residual's loop is printed.
program counters_that_outlive
  implicit none
  integer, parameter :: n = 2000
  integer :: a(200, 201), u(n), v(n), i, j, k, step, s
  a = 0
  v = 0
  j = 1
  do k = 1, 10
    do j = j, j + 19
      do i = 1, 200
        a(i, j) = i + k
      end do
      v(j) = k
    end do
  end do
  print *, sum(a), sum(v(1:200)), j

  u = (/ (mod(i * 7, 100), i = 1, n) /)
  k = 0
  do step = 1, 11
    v(2:n-1) = (u(1:n-2) + u(3:n)) / 2
    if (mod(step, 5) == 0) then
      s = 0
      do k = 1, n
        s = s + v(k)
      end do
    end if
    u(2:n-1) = v(2:n-1)
  end do
  print *, sum(u), k
end program counters_that_outlive
