! Each call of a recursive procedure has its own copy of an equivalence set, unless a member is saved.
program recursive_equivalence
  implicit none
  integer :: start(100)
  start = 9
  call descend(3, start)
contains
  recursive subroutine descend(depth, above)
    integer, intent(in) :: depth, above(100)
    integer :: a(100), b(100), bits, calls, tally, i
    real :: x
    equivalence (a(51), b(1)), (x, bits), (calls, tally)
    data calls /0/
    do i = 1, 100
      a(i) = depth + i
    end do
    x = depth
    tally = tally + 1
    if (depth > 1) call descend(depth - 1, a)
    print *, depth, above(7), a(1), b(1), bits, calls
  end subroutine descend
end program recursive_equivalence
