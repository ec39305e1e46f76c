! The automatic array is allocated before the loop, but the pointer keeps its bounds.
program raised_allocation
  implicit none
  real, target :: grid(12, 50)
  real, pointer :: part(:)
  integer :: j, n
  character(2) :: text = '10'
  read (text, *) n
  grid = 1
  part => grid(1:3, 1)
  do j = 1, 50
    call double_up(grid(:, j), n)
    if (grid(1, j) > 0) cycle
    part => grid(1:n, j)
  end do
  do j = n, 1
    call double_up(grid(:, j), n)
    part => grid(2:n, j)
  end do
  print *, size(part), sum(part)
contains
  subroutine double_up(column, count)
    integer, intent(in) :: count
    real, intent(inout) :: column(12)
    real :: copy(count)
    copy = column(count:1:-1)
    column(:count) = column(:count) + copy
  end subroutine double_up
end program raised_allocation
