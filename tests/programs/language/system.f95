! Arguments, seeded random numbers, clocks that only move on, and the ways to end.
! arguments: 12 'two words' --simulate
program system
  implicit none
  character(5) :: word
  integer :: n, length, status, seed(8), count, rate, values(8)
  real :: x(3), t0, t1, parts(2), work(5000)
  real(8) :: d

  print *, command_argument_count(), iargc()
  call getarg(1, word)
  read (word, *) n
  call get_command_argument(2, word, length, status)
  print *, n, word, length, status
  call get_command_argument(4, length=length, status=status)
  print *, length, status > 0

  call random_seed(size=n)
  call random_seed(put=(/ (1000003 * length - 77, length = 1, n) /))
  call random_number(x)
  call random_seed(get=seed)
  call random_number(d)
  print *, n, x, d
  call random_seed(put=seed)
  call random_number(d)
  print *, d, rand(), irand(), rand(0)
  call srand(86456)
  print *, rand(), irand(7)

  call cpu_time(t0)
  work = x(1)
  work = sqrt(work + sum(work))
  call cpu_time(t1)
  call system_clock(count, rate)
  call date_and_time(values=values)
  print *, t1 >= t0, second() >= t1, etime(parts) >= 0, dtime(parts) >= 0, rate > 0, values(1) >= 2000, work(9) > 0
  error stop 5
end program
