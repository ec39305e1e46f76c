! Independent springs, by fifty leapfrog steps.
! sizes: 500 2000 8000 20000 50000 200000
program springs
  implicit none
  integer :: i, step
  integer :: n
  real, allocatable :: x(:), v(:)
  read *, n
  allocate (x(n), v(n))
  do i = 1, n
    x(i) = 0.001 * i
  end do
  v = 0
  do step = 1, 50
    v = v - 0.01 * x
    x = x + 0.01 * v
  end do
  print *, x(n), v(n)
end program springs
