! What programs commonly take from later standards.
program later_features
  use, intrinsic :: iso_fortran_env, only: real64, int64, output_unit, wp => real32
  use iso_c_binding, only: c_int
  implicit none
  real(real64), allocatable :: a(:), b(:, :)
  integer(int64) :: big
  integer(c_int) :: i, j
  character(:), allocatable :: line
  integer, parameter :: primes(*) = [2, 3, 5, 7]

  a = [real(real64) :: 3, 4]
  call grow(a)
  write (output_unit, *) a, norm2(a(1:2)), 1.0_wp
  allocate (b(3, 3), source=0d0)
  do concurrent (i = 1:3, j = 1:3, i /= j)
    b(i, j) = i - 2 * j
  end do
  print '(9f5.1)', b
  outer: block
    real :: a(size(primes) + int(b(3, 1)))
    a = 1
    print *, size(a)
    if (sum(a) > 0) exit outer
    print *, 'not reached'
  end block outer
  big = 3_int64**30
  line = 'ab'
  line = line // line // 'c'
  print *, big, popcnt(big), leadz(big), trailz(48), line, len(line), [character(3) :: 'a', 'bcde']
  print '(6f10.5)', hypot(3.0, 4.0), erf(0.5), gamma(4.5), asinh(1.0), log_gamma(7.0), erfc(0.25)
  i = 2
  print *, sum(b, dim=i), maxloc(b, i), shape(spread(a, i, 4)), cshift(b(1:2, 1:2), 1, i)
  print *, by_value(i), i
contains
  subroutine grow(v)
    real(real64), allocatable, intent(inout) :: v(:)
    v = [v, sum(v)]
  end subroutine
  integer function by_value(n)
    integer, value :: n
    n = n + 1
    by_value = n
  end function
end program
