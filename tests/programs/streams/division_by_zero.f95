! Only the second division is not guarded.
! fails: division_by_zero.f95:14
! fails: integer division by zero
program division_by_zero
  implicit none
  integer :: a(90,100), b(90,100), i, j

  forall (i = 1:90, j = 1:100) a(i,j) = mod(i * j, 5000)
  b = 0
  do j = 1, 100
    do i = 1, 90
      if (a(i,j) /= 0) b(i,j) = i / a(i,j)
      b(i,j) = b(i,j) + 1
      b(i,j) = b(i,j) + mod(j, a(i,j))
    end do
  end do
  print *, sum(b)
end program division_by_zero
