! The second of three steps at a time reads its counter as t + 1, which the subscript takes back to t.
program counter_in_a_round_of_steps
  implicit none
  integer :: u(40), marks(0:12), i, t
  u = [(i, i = 1, 40)]
  marks = 0
  do t = 1, 9
    marks(t - 1) = marks(t - 1) + t
    if (mod(t, 3) /= 0) then
      do i = 2, 39
        u(i) = mod(u(i - 1) + u(i + 1), 101)
      end do
    else
      u(1) = t
    end if
  end do
  print *, marks, u
end program counter_in_a_round_of_steps
