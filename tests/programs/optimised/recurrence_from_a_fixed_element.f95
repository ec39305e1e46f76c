! The first iteration reads, as a(i-1), the element that every iteration has just assigned.
! flags: --check --set host.cycles_per_instruction=4 --set host.cycles_per_access=30
program recurrence_from_a_fixed_element
  implicit none
  integer :: a(900), b(900), i
  a = [(mod(i * i, 97), i = 1, 900)]
  b = a(900:1:-1)
  do i = 2, 900
    a(1) = iand(b(i) + a(i), 255)
    a(i) = iand(a(i-1) + 3 * b(i), 255)
  end do
  print *, a(1), a(2), sum(a)
end program recurrence_from_a_fixed_element
