! An INTENT(IN) scalar follows its actual, unless that is in parentheses or the dummy has VALUE.
! flags: --disable inline
module scaling
  implicit none
  integer :: level
contains
  subroutine divide(x, s)
    real, intent(inout) :: x(:)
    real, intent(in) :: s
    integer :: i
    do i = 1, size(x)
      x(i) = x(i) / s
    end do
  end subroutine

  subroutine divide_twice(x, s)
    real, intent(inout) :: x(:)
    real, intent(in) :: s
    call divide(x, s)
    call divide(x, s + 1)
  end subroutine

  subroutine divide_by_value(x, s)
    real, intent(inout) :: x(:)
    real, value :: s
    x = x / s
  end subroutine

  subroutine both_ways(a, b, total, difference)
    integer, intent(in) :: a, b
    integer, intent(out) :: total, difference
    total = a + b
    difference = a - b
  end subroutine

  subroutine deepen(by)
    integer, intent(in) :: by
    level = level + by
    level = level + by
  end subroutine
end module

program overlap_with_intent
  use scaling
  use mathlib
  implicit none
  integer, parameter :: n = 500
  real :: a(n), m(n,3), g(20,20)
  integer :: p(n), q(n), i, j, k, same

  a = 4
  call divide(a, (a(3)))
  call divide_by_value(a, a(3))
  print *, sum(a)
  a = 4
  call divide(a, a(3))
  print *, sum(a)
  a = 4
  call divide_twice(a, a(9))
  print *, sum(a)
  m = 8
  do j = 1, 3
    call divide(m(:,j), m(7,2))
  end do
  print *, sum(m, 1)
  a = 2
  call sscal(n, a(5), a, 1)
  call saxpy(n / 2, a(n), a, 1, a(n/2 + 1), -1)
  print *, sum(a)

  k = 5
  call both_ways(k, 2, k, j)
  same = k
  call both_ways(same, 2, k, i)
  print *, k, j, i
  p = 9
  do i = 1, n
    call both_ways(p(i), i, p(i), q(i))  ! becomes: is inlined here
  end do
  level = 1
  call deepen(level)
  call deepen((level))
  print *, sum(p), sum(q), level

  g = reshape([(mod(i, 7), i = 1, 400)], [20, 20])
  call transp(g, g)
  call gemm(1.0, g, g, 1.0, g)
  call prefix_sum(p, p, exclusive=.true.)
  print *, sum(g), g(3,2), p(n)
end program
