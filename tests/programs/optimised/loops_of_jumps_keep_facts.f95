! A loop made of GO TO keeps the constants that it does not change, and forgets the others.
program loops_of_jumps_keep_facts
  implicit none
  integer :: a(400, 6), n, m, step, late, i, j
  n = 6
  m = 100
  late = 1
  a = 1
  step = 0
10 continue
  do j = 1, m
    do i = 1, n  ! becomes: a loop of 6 iterations is unrolled
      a(j, i) = a(j, i) + i * late
    end do
  end do
  print *, sum(a)
  call widen(m)
  step = step + 1
  if (step < 3) go to 10
  late = late + 1
  if (step == 3) go to 10

  n = 2
  if (a(1, 1) > 0) go to 30
  n = 5
20 print *, n, sum(a(1, 1:n))
30 step = step + 1
  if (step < 7) go to 20
contains
  subroutine widen(k)
    integer :: k
    k = k + 70
  end subroutine
end program
