! Waves on a square drum, with three time levels.
! sizes: 40 80 120 200 400
program drum
  implicit none
  integer :: i, j, step
  integer :: n
  real, allocatable :: old(:,:), now(:,:), new(:,:)
  read *, n
  allocate (old(n,n), now(n,n), new(n,n))
  old = 0
  now = 0
  new = 0
  now(n/2, n/2) = 1
  do step = 1, 30
    do j = 2, n - 1
      do i = 2, n - 1
        new(i, j) = 2 * now(i, j) - old(i, j) &
                    + 0.1 * (now(i-1, j) + now(i+1, j) + now(i, j-1) + now(i, j+1) - 4 * now(i, j))
      end do
    end do
    old = now
    now = new
  end do
  print *, now(n/2, n/2)
end program drum
