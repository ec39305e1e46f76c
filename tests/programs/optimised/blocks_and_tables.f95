! Blocks of pivots and tables must not evaluate what the source skips, nor part a scalar from its readers.
module routines
  implicit none
  integer, parameter :: n = 136
contains
  subroutine counter_as_scalar(a, d)
    integer :: a(n, n), d(n), i, j, k
    do k = 1, n
      do j = k + 1, n
        do i = k + 1, n
          a(i, j) = iand(a(i, j) - a(i, k) * a(k, j), 255)
        end do
      end do
      j = a(k, k)
      d(k) = j * j
    end do
  end subroutine

  subroutine solve(q, b, sides)
    integer :: sides, q(n, n, 2), b(n, n), i, j, k
    do k = 1, n
      do j = 1, sides
        do i = k + 1, n
          b(i, j) = iand(b(i, j) - q(i, k, 2 / sides) * b(k, j), 255)
        end do
      end do
    end do
  end subroutine

  subroutine scale_parts(u, x, parts, rows)
    real :: u(n, n), x(n)
    integer :: parts, i, j
    integer, optional :: rows
    do j = 1, parts
      do i = 1, n / parts
        u(i, j) = 3 / x(i) * u(i, j) + sqrt(x(i))
      end do
    end do
    do j = 1, parts
      do i = 1, rows
        u(i, j) = 3 / x(i) * u(i, j) + sqrt(x(i))
      end do
    end do
  end subroutine
end module

program blocks_and_tables
  use routines
  implicit none
  integer :: a(n, n), q(n, n, 2), d(n), i, none
  real :: u(n, n), x(n)
  read *, none
  a = reshape([(mod(i * 7, 251), i = 1, n * n)], [n, n])
  q = 3
  u = 1
  x = [(i, i = 1, n)]
  call counter_as_scalar(a, d)
  call solve(q, a, none)
  call solve(q, a, none + 2)
  call scale_parts(u, x, none)
  call scale_parts(u, x, none + 20, 100)
  print *, sum(a), sum(d), d(1:8), u(3, 4), u(99, 20)
end program
