! Loops made of GO TO, and a RETURN that skips loops, stream as their structured forms do.
program go_to_loops
  implicit none
  integer, parameter :: n = 3000
  integer :: a(n), b(n, 3), i, j, none
  none = command_argument_count()
  i = 1
10 a(i) = mod(7 * i, 31)                   ! becomes: runs on the clusters
  i = i + 1
  if (i <= n) go to 10
  print *, i, a(n)
  j = 0
20 j = j + 1
  i = n
30 if (i < 1) go to 40                     ! becomes: runs on the clusters
  b(i, j) = a(i) + j
  i = i - 1
  go to 30
40 if (j < 3) go to 20
  print *, i, j, sum(b)
  i = 5
50 a(i) = -1                               ! a test at the end lets the first iteration run
  i = i + 2
  if (i < none) go to 50
  print *, i, a(4:8)
  i = 1
60 if (i < n) then                         ! becomes: runs on the clusters
    a(i) = a(i) + i
    i = i + 3
    go to 60
  end if
  call double(a, n + none)
  call double(a, none)
  print *, i, sum(a)
  i = 0
  if (none == 0) go to 80                  ! into the middle, so this stays as it is
70 a(1) = a(1) + i
80 i = i + 1
  if (i < 5) go to 70
  print *, a(1)
contains
  subroutine double(x, m)
    integer :: m, x(m), k
    if (m == 0) return
    do k = 1, m                            ! becomes: runs on the clusters
      x(k) = 2 * x(k)
    end do
    return
  end subroutine
end program go_to_loops
