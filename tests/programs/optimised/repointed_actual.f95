! A dummy stays with the target that it was given, even if the callee points the actual elsewhere.
module lists
  implicit none
  type node
    integer :: value
    type(node), pointer :: next
  end type
  type(node), pointer :: current
  integer, pointer :: u(:), v(:), q
contains
  subroutine visit(x)
    integer :: x
    current => current%next
    x = x + 100
  end subroutine
  subroutine swap
    integer, pointer :: t(:)
    t => u
    u => v
    v => t
  end subroutine
  subroutine step(x)
    integer :: x(:)
    call swap
    x = x + 100
  end subroutine
  subroutine renew(x, r)
    integer :: x
    integer, pointer :: r
    allocate (r)
    r = 7
    x = x + 100
  end subroutine
end module lists

program repointed_actual
  use lists
  implicit none
  type(node), pointer :: a, b
  integer, pointer :: kept
  allocate (a, b, q, u(1000), v(1000))
  a = node(1, b)
  b = node(2, a)
  current => a
  call visit(current%value)
  print *, a%value, b%value
  u = 1
  v = 2
  call step(u)
  print *, u(1), v(1)
  q = 1
  kept => q
  call renew(q, q)
  print *, kept, q
end program repointed_actual
