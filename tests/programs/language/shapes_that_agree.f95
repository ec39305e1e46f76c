! Statements whose arrays would be at fault, in places that are never reached; and tests that must not keep
! loops apart or on the host.
program shapes_that_agree
  implicit none
  real, allocatable :: a(:,:), b(:), short(:), absent(:), none(:,:), nothing(:,:)
  real, pointer :: unset(:) => null()
  integer :: n, j, k, step, first(65)
  logical :: wanted(64)

  n = 640 + command_argument_count()
  allocate (a(n,64), b(n), short(n/2), none(0,5), nothing(0,3))
  a = 1; b = 2; short = 3; first = 7; wanted = .false.
  do j = 1, 64
    if (wanted(j)) a(:,j) = short
  end do
  do j = 1, 64
    do k = first(j), first(j+1) - 1
      a(:,j) = a(:,j) + absent
    end do
  end do
  do step = 1, 3
    if (allocated(absent)) b = b + absent
    if (associated(unset)) b = b + unset
    b = b + 1
    if (b(1) > 0) exit
    b(:) = short
  end do
  do j = 1, 64
    a(1:n/2*j,j) = short
    if (j == 1) exit
  end do
  if (size(b) == size(short) .and. all(b == short)) b = 0
  none(:,:) = nothing
  call add(b)
  call show(first)
  call add(b, b + 1)
  print *, sum(a), sum(b)
contains
  subroutine add(to, more)
    real :: to(:)
    real, optional :: more(:)
    to = sum_of(to, more)
    if (present(more)) to = to + more
  end subroutine
  subroutine show(v, mask)
    integer :: v(:)
    logical(1), optional :: mask(:)
    print *, sum(v, mask), maxval(v, mask), sum(v, 1, mask), minloc(v, mask)
  end subroutine
  elemental real function sum_of(x, y)
    real, intent(in) :: x
    real, intent(in), optional :: y
    sum_of = x
    if (present(y)) sum_of = x + y
  end function
end program
