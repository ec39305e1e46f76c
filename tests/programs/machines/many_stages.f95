! At its shortest interval, this loop's pipeline would have more stages than the control store has words.
! flags: --set microcontroller.store_instructions=16 --set latency.float_add=12
program many_stages
  implicit none
  real :: a(4000)
  integer :: i
  do i = 1, size(a)
    a(i) = i
  end do
  print *, a(7)
  a = (a + 1) + 2
  print *, a(1), a(4000)
end program
