! A FORALL's bounds and masks keep their first values, however its assignments reach what they read.
module hidden
  integer :: kept(6)
contains
  pure integer function peek(i)
    integer, intent(in) :: i
    peek = kept(i)
  end function
  subroutine open_ended(a, b)
    integer :: a(*), b(6)
    forall (i = 1:6, a(i) > 0)
      a(i) = 0
      b(i) = 8
    end forall
  end subroutine
end module

program forall_under_other_names
  use hidden
  type holder
    integer, pointer :: p(:)
  end type
  type(holder) :: x, y
  integer, target :: a(3, 2)
  integer, pointer :: p(:, :)
  integer :: b(3, 2), c(6), e(6), f(6)
  equivalence (e, f)
  logical :: is_set
  is_set(i) = c(i) > 0
  p => a
  a = reshape([1, 0, 3, 2, 5, 0], shape(a)); b = 0
  forall (i = 1:3, j = 1:2, a(i, j) > 0)
    p(i, j) = 0
    b(4 - i, j) = i + 10 * j
  end forall
  print *, a, b
  a = reshape([2, 0, 3, 3, 5, 0], shape(a)); b = 0
  forall (j = 1:2)
    forall (i = 1:a(1, j))
      b(i, j) = 1
      p(i, j) = i - 1
    end forall
    where (a(:, j) > 1)
      p(:, j) = 0
      b(:, j) = b(:, j) + 20
    elsewhere
      p(:, j) = 9
    end where
  end forall
  print *, a, b
  allocate (x%p(6))
  y%p => x%p
  x%p = 1; e = 1; kept = 1; c = 0
  forall (i = 2:6, x%p(i) > 0 .and. f(i) > 0 .and. peek(i) > 0)
    y%p(i) = 0
    e(i) = 0
    kept(i) = 0
    c(i) = 7
  end forall
  print *, c
  forall (i = 1:6, is_set(7 - i)) c(i) = 0
  print *, c
  call open_ended(e, c)
  print *, c
end program
