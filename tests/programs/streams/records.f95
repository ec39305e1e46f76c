! Arrays of derived types stream, whether or not their components have one type, and so do allocatable components.
! expect: streamed_fraction >= 0.95
program records
  implicit none
  integer, parameter :: n = 2000
  type body
    real :: x(3), v(3)
  end type
  type cell
    integer :: kind
    real :: heat
    logical :: is_wall
  end type
  type field
    real, allocatable :: u(:), v(:)
    real :: rate
  end type
  type(body) :: bodies(n)
  type(cell) :: cells(n), copies(n)
  type(field) :: f
  integer :: i
  allocate (f%u(n), f%v(n))
  f%rate = 0.25
  do i = 1, n
    bodies(i)%x(1) = i; bodies(i)%x(2) = 0; bodies(i)%x(3) = -i
    bodies(i)%v(1) = 1; bodies(i)%v(2) = mod(i, 3); bodies(i)%v(3) = 2
    cells(i) = cell(mod(i, 4), 0.5 * i, mod(i, 9) == 0)
  end do
  bodies%x(2) = bodies%x(2) + f%rate * bodies%v(2)
  do i = 1, n
    if (.not. cells(i)%is_wall) cells(i)%heat = cells(i)%heat * cells(i)%kind + bodies(i)%x(2)
  end do
  copies = cells
  f%u = copies%heat
  f%v = 0
  do i = 2, n - 1
    f%v(i) = f%rate * (f%u(i - 1) + f%u(i + 1))
  end do
  print *, bodies(5), copies(n), maxval(f%v), count(copies%is_wall)
end program
