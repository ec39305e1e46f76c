! Generic names, defined operators and assignment, and procedures as arguments.
module fractions
  implicit none
  private
  public :: ratio, operator(+), operator(==), operator(.over.), operator(.inverse.), assignment(=), describe, abs
  type ratio
    integer :: top, bottom
  end type
  interface operator(+)
    module procedure add, add_integer
  end interface
  interface operator(.eq.)
    module procedure same
  end interface
  interface operator(.over.)
    module procedure make
  end interface
  interface operator(.inverse.)
    module procedure invert
  end interface operator(.inverse.)
  interface assignment(=)
    module procedure to_real
  end interface
  interface describe
    module procedure describe_integer, describe_real, describe_vector
  end interface
  interface abs
    module procedure magnitude
  end interface
contains
  elemental type(ratio) function make(a, b)
    integer, intent(in) :: a, b
    make = ratio(a, b)
  end function
  elemental type(ratio) function add(a, b)
    type(ratio), intent(in) :: a, b
    add = (a%top * b%bottom + b%top * a%bottom) .over. (a%bottom * b%bottom)
  end function
  type(ratio) function add_integer(a, n)
    type(ratio), intent(in) :: a
    integer, intent(in) :: n
    add_integer = a + ratio(n, 1)
  end function
  logical function same(a, b)
    type(ratio), intent(in) :: a, b
    same = a%top * b%bottom == b%top * a%bottom
  end function
  type(ratio) function invert(a)
    type(ratio), intent(in) :: a
    invert = ratio(a%bottom, a%top)
  end function
  type(ratio) function magnitude(a)
    type(ratio), intent(in) :: a
    magnitude = ratio(abs(a%top), abs(a%bottom))
  end function
  elemental subroutine to_real(x, a)
    real, intent(out) :: x
    type(ratio), intent(in) :: a
    x = real(a%top) / a%bottom
  end subroutine
  subroutine describe_integer(n)
    integer :: n
    print *, 'integer', n
  end subroutine
  subroutine describe_real(x, note)
    real :: x
    character(*), optional :: note
    print *, 'real', x, present(note)
  end subroutine
  subroutine describe_vector(v)
    real :: v(:)
    print *, 'vector', v
  end subroutine
end module

real function simpson(f, a, b)
  external f
  simpson = (f(a) + 4 * f((a + b) / 2) + f(b)) * (b - a) / 6
end function

real function cube(x)
  cube = x**3
end function

subroutine twice(action, n)
  call action(n)
  call once(action, n)
end subroutine

subroutine once(action, n)
  interface
    subroutine action(count)
      integer :: count
    end subroutine
  end interface
  call action(count=n)
end subroutine

subroutine triple(n)
  n = 3 * n
end subroutine

program interfaces
  use fractions
  type(ratio) :: r, s(2)
  real :: x, v(2)
  external cube, triple
  intrinsic sqrt

  r = (1 .over. 2) + (-4 .over. 3) + 2
  s = (/ 1, 2 /) .over. 5
  x = .inverse. r
  v = s + r
  print *, r, r == (14 .over. 12), r .eq. s(1), abs(-1 .over. 2), abs(-3)
  call describe(3); call describe(x); call describe(note='n', x=2.0); call describe(v)
  where (v > 1.5) v = s
  print *, v
  print *, simpson(cube, 0.0, 2.0), simpson(sqrt, 1.0, 9.0)
  n = 2
  call twice(triple, n)
  print *, n
end program
