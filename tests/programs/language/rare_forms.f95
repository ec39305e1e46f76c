! Corners of the standard: lengths that only the run knows, elemental subroutines, and uncommon uses of ENTRY.
module rare
  implicit none (type, external)
  intrinsic min
  type counter
    integer :: n = 7
  end type
  interface tell
    module procedure tell_real, tell_integer
  end interface
contains
  integer function tell_real(p)
    real, pointer :: p
    tell_real = 1
  end function
  integer function tell_integer(p)
    integer, pointer :: p
    tell_integer = 2
  end function
  elemental function doubled(word)
    character(*), intent(in) :: word
    character(2 * len(word)) :: doubled
    doubled = word // word
  end function
  function copies(word) result(p)
    character(*) :: word
    character(len(word) + 1), pointer :: p(:)
    allocate (p(2))
    p = word
  end function
  subroutine fill(p)
    character(*), pointer :: p
    allocate (p)
    p = 'abcdefgh'
  end subroutine
  elemental subroutine twice(x, y)
    integer, intent(in) :: x
    integer, intent(out) :: y
    y = 2 * x
  end subroutine
  function shifted(v, dim, f)
    integer :: v(3), shifted(3)
    integer, optional :: dim
    integer, optional, external :: f
    shifted = cshift(v, 1, dim)
    if (present(f)) shifted = 0
  end function
  subroutine rearrange(words, pad, order, edge)
    character(*) :: words(*)
    integer, optional :: pad(:), order(2)
    character(*), optional :: edge
    integer :: i
    forall (i = 1:3) words(i) = words(4 - i)
    print *, eoshift(words(:3), 1, edge)
    if (.not. present(pad)) return  ! gfortran 12 fails on the rest where they are absent
    print *, pack([1, 2], [.false., .true.], pad), reshape([1, 2, 3], [2, 2], pad, order)
  end subroutine
  function never_called(f, g, h) result(total)
    interface
      function f(n)
        integer :: n
        real :: f(n)
      end function
    end interface
    real :: total
    procedure(tell_real) :: g
    procedure(logical) :: h
    total = sum(f(3))
    if (h()) total = iand(g(null()), 1)
  end function
  subroutine reset(fresh)
    type(counter), intent(out) :: fresh
    type(counter), intent(inout) :: used
    return
  entry raise(used)
    used%n = used%n + 1
  end subroutine
end module

recursive function factorial(n) result(product)
  integer :: product
  step = 1
  go to 1
entry skipping(n, by) result(product)
  step = by
1 product = 1
  if (n > 1) product = n * skipping(n - int(step), step)
end function

subroutine count_up
  print *, next()
  return
entry count_twice
  print *, next() * 2
contains
  integer function next()
    integer :: calls = 0
    calls = calls + 1
    next = calls
  end function
end subroutine

subroutine reached_from_inside(width)
  integer :: width
  character(width) :: padded
  logical :: flag
  type mixed
    integer :: n(3)
    real(8) :: wide
  end type
  type(mixed) :: records(2)
  namelist /state/ k, x
  scaled(y) = factor * y
  flag = 2
  k = flag; x = 3; factor = 4
  print *, padded(), '|', starts('dot'), starts('transposed')
  inquire (iolength=length) records
  print *, length, atan(x, 2.0)
  call inside
contains
  logical function starts(word)
    character(*) :: word
    starts = word(1:9) == 'transpose'
  end function
  subroutine inside
    write (*, state)
    print *, scaled(2.0)
  end subroutine
end subroutine

character(*) function padded()
  padded = 'a'
end function

subroutine reverse(a, n)
  integer :: a(*)
  integer, pointer :: shared(:)
  common /held/ mark, shared
  forall (i = 1:n) a(i) = a(n + 1 - i) + mark
  shared = a(1:2)
end subroutine

program rare_forms
  use rare, least => min
  integer :: v(5) = [1, 2, 3, 4, 5], factorial, skipping
  integer, pointer :: whole, pair(:)
  common /held/ mark, pair
  character(3), pointer :: short
  character(:), allocatable :: line
  character(2) :: part, joined * 5
  type(counter) :: c
  character(2) :: words(3) = ['ab', 'cd', 'ef']
  joined(part) = part // '+'
  call fill(short)
  allocate (character(len=v(4)) :: line)
  line(:) = short
  print *, joined('xyz'), doubled(['ab', 'cd']), copies('one'), line, [(line(i:i + 1), i = 1, 2)]
  call twice(v(1:4) + 1, v(2:5))
  call raise(c)
  print *, v, c, tell(null(whole)), least(4, 3), shifted(v(1:3)), factorial(5), skipping(7, 2.0)
  call reached_from_inside(3)
  call rearrange(words)
  call rearrange(words, [7, 8, 9], [2, 1], '**')
  call count_up
  call count_twice
  allocate (pair(2))
  mark = 100
  call reverse(v, 5)
  print *, pair, findloc(v, 106), maxloc(mod(v, 4), back=.true.), minloc(reshape(v(2:), [2, 2]))
  do, i = 1, 3
    if (i > 1) if (i - 3) 2, 3, 3
2   print *, i
3 end do
end program
