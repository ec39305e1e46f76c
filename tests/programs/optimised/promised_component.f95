! The promise of independence is about arrays. A component of a record is a scalar, which each iteration reuses.
program promised_component
  implicit none
  type state
    real :: weight
    integer :: digest
  end type
  type(state), target :: own
  integer :: x(400), y(50), i, k
  x = (/ (k, k = 1, 400) /)
  y = (/ (i, i = 1, 50) /)
  call digest(own%digest)
  print *, y(1:3), y(50), own%digest
contains
  subroutine digest(last)
    integer :: last
    !$sf95 independent
    do i = 1, 50
      last = y(i)
      do k = 1, 400
        last = iand(3 * last + x(k), 255)
      end do
      y(i) = last
    end do
  end subroutine
end program promised_component
