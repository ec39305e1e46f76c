! Inner loops whose step, or whose first iteration, only the run knows.
! flags: --set clusters.count=1
! flags: --machine ft64
program steps
  implicit none
  integer, parameter :: levels = 48, n = 2003
  real :: a(levels, n), s
  integer :: b(n), j, k, step
  step = 3 + command_argument_count()
  do j = 1, n
    do k = 1, levels
      a(k, j) = mod(j * k, 13)
    end do
  end do
  print *, a(1, 1)
  do j = 1, n   ! becomes: each cluster runs the loops inside it in order
    s = 0
    do k = 1, levels, step
      s = 0.5 * s + a(k, j)
      a(k, j) = s
    end do
    b(j) = k
  end do
  print *, a(46, 7), a(47, 7), a(4, n), sum(b)
  do j = 1, n   ! becomes: each cluster runs the loops inside it in order
    s = 0
    do k = levels - mod(j, 5), 1, -1 - mod(j, 3)
      if (mod(k + j, 11) == 0) cycle
      s = 0.5 * s + a(k, j)
      if (s > 30.0) exit
      a(k, j) = s
    end do
    b(j) = k
  end do
  print *, a(46, 7), a(2, 8), a(4, n), sum(b)
end program steps
