! The nests run whole, and the program then ends as at the first STOP in the order of the source.
! flags: --machine ft64
program stops_in_nests
  implicit none
  integer, parameter :: n = 30, m = 200
  integer, parameter :: opposite(9) = [0, 3, 4, 1, 2, 7, 8, 5, 6]
  integer :: a(n, m), b(0:n+1, m), w(n), i, j, s
  a = reshape([(mod(i * 37, 101), i = 1, size(a))], shape(a))
  b = 1
  print *, a(1, 1)
  do j = 1, m  ! becomes: runs on the clusters
    do i = 1, n
      if (a(i, j) < 0) stop 'never'
      a(i, j) = a(i, j) + b(i-1, j) + b(i+1, j)
    end do
  end do
  print *, sum(a)
  do j = 1, m  ! becomes: waits until the nest has ended
    if (a(1, j) < 0) stop 'never'
    do i = 1, 9
      b(i, j) = a(opposite(i) + 1, j)
    end do
  end do
  print *, sum(b)
  a(20, 150) = -1
  a(25, 150) = -2
  a(3, 170) = -2
  do j = 1, m  ! becomes: each cluster runs the loops inside it
    s = 0
    do i = 1, n
      if (a(i, j) == -2) then
        print *, 'the later in its column', j
        stop
      end if
      s = iand(3 * s + a(i, j), 255)
      if (a(i, j) == -1) then
        print *, 'the first', i, j
        stop
      end if
      w(i) = s
    end do
    do i = 1, n
      a(i, j) = w(n + 1 - i)
    end do
  end do
  print *, sum(a)
end program stops_in_nests
