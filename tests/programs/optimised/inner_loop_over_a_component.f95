! An inner loop walks a component that lies between those of another type.
program inner_loop_over_a_component
  implicit none
  type cell
    real :: x(9)
    integer :: k
    real :: y, z
  end type cell
  type(cell) :: q(400)
  integer :: i, j
  do j = 1, 400
    q(j)%x = 0
  end do
  print *, q(1)%x(1)
  do j = 1, 400
    do i = 2, 9
      q(j)%x(i) = q(j)%x(i-1) / 2 + j
    end do
    q(j)%k = j
    q(j)%y = q(j)%x(9)
    q(j)%z = j + 1
  end do
  print *, q(3), q(400)
end program inner_loop_over_a_component
