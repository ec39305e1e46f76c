! The box around a(i,j) and a(i+2,j) takes in a(i+1,j), which the strip before has just stored.
! flags: --set host.cycles_per_instruction=1
! flags: --set host.cycles_per_instruction=1 --strip-size 8
program box_over_own_stores
  implicit none
  integer :: a(-3:52, -3:52), i, j
  forall (i = -3:52, j = -3:52) a(i, j) = iand(i * 11 + j * j, 255)
  do i = 1, 48
    do j = 1, 48
      a(i+1, j+1) = iand(a(i, j) + 3 * a(i+2, j), 511)
    end do
  end do
  print *, sum(a, 1)
end program
