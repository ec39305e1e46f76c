! fails: scalar_division_by_zero.f95:11
! fails: integer division by zero
program scalar_division_by_zero
  implicit none
  integer :: a(90,100), i, j, divisor

  do divisor = 2, 0, -1
    print *, divisor
    do j = 1, 100
      do i = 1, 90
        a(i,j) = (i + j) / divisor
      end do
    end do
    print *, sum(a)
  end do
end program scalar_division_by_zero
