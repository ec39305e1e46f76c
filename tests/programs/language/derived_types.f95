! Components, defaults, constructors, nesting, allocatable components, and records as arguments and results.
module shapes
  implicit none
  type point
    real :: x = 0, y = -1
  end type
  type label
    character(5) :: text
    integer(2) :: rank
    logical :: shown = .true.
    real(8) :: weight(0:2)
    type(point) :: at(2)
  end type
  type bag
    integer, allocatable :: items(:)
    character(:), allocatable :: name
  end type
  type(point), parameter :: unit_x = point(1, 0), corners(2) = (/ point(1, 2), point(3, 4) /)
  type(label) :: kept
contains
  function middle(a, b)
    type(point), intent(in) :: a, b
    type(point) :: middle
    middle = point((a%x + b%x) / 2, (a%y + b%y) / 2)
  end function
  elemental real function norm(p)
    type(point), intent(in) :: p
    norm = sqrt(p%x**2 + p%y**2)
  end function
  function filled(n) result(b)
    integer, intent(in) :: n
    type(bag) :: b
    integer :: i
    b%items = (/ (i * i, i = 1, n) /)
    b%name = repeat('x', n)
  end function
  subroutine clear(p, b)
    type(point), intent(out) :: p
    type(bag), intent(out) :: b
  end subroutine
  subroutine double(v)
    real :: v(3)
    v = 2 * v
  end subroutine
end module

program derived_types
  use shapes
  implicit none
  type(point) :: p, q(3)
  type(label) :: a, many(2)
  type(label), allocatable :: more(:)
  type(bag) :: b, c, bags(2)
  integer :: i

  many(1)%text = 'first'
  many(2)%weight = (/ 1, 2, 3 /)
  print *, p, kept%shown, kept%at
  q = (/ (point(i, 2 * i), i = 1, 3) /)
  p = middle(q(1), unit_x)
  print *, p, norm(q), corners%y, corners(2)
  q%x = q(3:1:-1)%y
  call double(q%y)
  print *, q, sum(q%x), maxloc(q%y)
  a = label('hi', 3, .false., (/ 1d0, 2d0, 3d0 /), (/ p, unit_x /))
  many(1)%at = q(2:3)
  a%text(3:4) = many(1)%text(1:2)
  print *, a, many(1)%at(2)%y, many(2)%weight(1:2), lbound(a%weight), size(a%at)
  allocate (more(0:2))
  more(1) = a
  more(2) = more(1)
  more(1:2)%weight(1) = (/ 7, 8 /)
  print *, more%shown, more(2)%weight, more(1:2)%text, more(0)%at(1)
  p = point(y=p%x, x=p%y)
  print *, p, point(5)

  b = filled(3)
  c = b
  c%items(2) = -1
  b%items = (/ b%items, 16 /)
  print *, b%items, c%items, b%name, len(c%name), allocated(bags(1)%items)
  do i = 1, 2
    allocate (bags(i)%items(i + 1))
    bags(i)%items = i
  end do
  bags = bags(2:1:-1)
  print *, (size(bags(i)%items), sum(bags(i)%items), i = 1, 2)
  call move_alloc(b%items, bags(1)%items)
  call clear(p, c)
  print *, bags(1)%items, allocated(b%items), allocated(c%items), p
  b = bag((/ 4, 5 /), 'four')
  print *, b%items, b%name
end program
