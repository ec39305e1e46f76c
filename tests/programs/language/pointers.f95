! Targets, sections, lists, pointer arguments and results, and assignments that overlap through pointers.
module lists
  implicit none
  type node
    integer :: key
    type(node), pointer :: left => null(), right => null()
  end type
contains
  recursive subroutine insert(tree, key)
    type(node), pointer :: tree
    integer, intent(in) :: key
    if (.not. associated(tree)) then
      allocate (tree)
      tree%key = key
    else if (key < tree%key) then
      call insert(tree%left, key)
    else
      call insert(tree%right, key)
    end if
  end subroutine
  recursive subroutine print_and_free(tree)
    type(node), pointer :: tree
    if (.not. associated(tree)) return
    call print_and_free(tree%left)
    write (*, '(i3)', advance='no') tree%key
    call print_and_free(tree%right)
    deallocate (tree)
  end subroutine
  function diagonal(flat, n) result(d)
    integer, target :: flat(:)
    integer, intent(in) :: n
    integer, pointer :: d(:)
    d => flat(::n + 1)
  end function
end module

program pointers
  use lists
  implicit none
  type row
    integer, pointer :: v(:)
  end type
  integer, target :: a(9), s, t
  integer, pointer :: p(:), q(:), m(:, :), r => null()
  type(node), pointer :: root, walk
  type(row) :: rows(3)
  character(4), target :: word = 'abcd'
  character(4), pointer :: text
  integer :: i

  a = (/ (i, i = 1, 9) /)
  print *, associated(r)
  r => s
  s = 1; r = r + 1; t = s
  print *, s, t, associated(r, s), associated(r, t)
  p => a(2:8:2)
  q => p(4:1:-1)
  p = q
  print *, a, lbound(p), size(q), associated(p, a(2:8:2)), associated(p, q)
  p => a(1:8); q => a(2:9)
  q = p
  do i = 1, 8
    q(i) = p(i) + q(i)
  end do
  print *, a
  m(1:3, 0:2) => a
  p(0:) => m(2, :)
  print *, p(0), ubound(p), m(3, 2), diagonal(a, 3)
  q => diagonal(a, 3)
  q = 0
  allocate (p(-1:1))
  p = 5
  q => p
  print *, a, lbound(q), q
  deallocate (p)
  print *, associated(p)
  do i = 1, 3
    rows(i)%v => a(i:i * 3)
  end do
  rows(2)%v = rows(3)%v(1:5) + 1
  rows(1) = rows(2)
  print *, rows(1)%v
  text => word
  text(2:3) = word(1:2)
  print *, word

  nullify (root)
  do i = 1, 10
    call insert(root, mod(i * 7, 11))
  end do
  walk => root
  do while (associated(walk%left))
    walk => walk%left
  end do
  print *, walk%key, root%left%right%key
  call print_and_free(root)
  print *, associated(root)
end program
