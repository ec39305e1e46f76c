! Keeps PERCENT of n keys: by a plain loop, or with -DCOUNTING by count, scan and write.
program filter
  implicit none
  integer, parameter :: n = 262144
  integer :: keys(n), kept(n + 1), i, total

  do i = 1, n
    keys(i) = mod(ieor(i * 2657, ishft(i, -3)), 100)
  end do
  call work()
  print *, total, sum(kept(:total))

contains

#ifdef COUNTING
  ! Every key is written: one that fails goes to the place of the next that passes, which overwrites it.
  subroutine work()
    total = 0
    do i = 1, n
      kept(total + 1) = keys(i)
      total = total + merge(1, 0, keys(i) < PERCENT)
    end do
  end subroutine work
#else
  subroutine work()
    total = 0
    do i = 1, n
      if (keys(i) < PERCENT) then
        total = total + 1
        kept(total) = keys(i)
      end if
    end do
  end subroutine work
#endif
end program filter
