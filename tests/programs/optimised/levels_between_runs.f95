! What one pass writes to a time level, the next run of the same pass reads under other subscripts.
program levels_between_runs
  implicit none
  integer, parameter :: n = 200
  integer :: i, j, t, old, new, u(n,n), w(n,n,2)
  do j = 1, n
    do i = 1, n
      u(i,j) = mod(i*7 + j*j*3, 101)
    end do
  end do
  w = 1
  do t = 1, 4
    old = 1 + mod(t, 2)
    new = 3 - old
    do j = 2, n - 1
      do i = 2, n - 1
        w(i,j,new) = iand(w(i-1,j,old) + w(i+1,j,old) + w(i,j-1,old) + u(i,j+1), 1023)
      end do
    end do
    do j = 1, n - 1
      do i = 1, n
        u(i,j) = u(i,j) + w(i,j,old) + w(i,j+1,old)
      end do
    end do
    print *, u(5,5)
  end do
end program levels_between_runs
