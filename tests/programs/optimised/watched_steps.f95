! Time loops whose steps run ahead of an exit, of output, and of a branch that changes the grid.
! flags: --set srf.size=8KiB --set host.cycles_per_instruction=4 --check
program watched_steps
  implicit none
  integer, parameter :: n = 60, m = 44
  integer :: u(0:n+1,0:m+1), next(n,m), history(200), i, j, step, change, total
  real :: time
  u = reshape([(mod(i * i, 4001), i = 1, size(u))], shape(u))
  history = 0
  time = 0
  do step = 1, 200  ! becomes: starts from a saved grid
    time = time + 0.25
    u(7,7) = int(40 * time)
    change = 0
    do j = 1, m
      do i = 1, n
        next(i,j) = (u(i-1,j) + u(i+1,j) + u(i,j-1) + u(i,j+1) + u(i,j)) / 5
        change = max(change, abs(next(i,j) - u(i,j)))
      end do
    end do
    history(step) = change
    if (step > 40 .and. mod(change, 3) == 0) exit
    u(1:n,1:m) = next
    total = sum(u)
    print *, step, total, u(9,9)
    if (mod(total, 23) == 0) then
      print *, u(:,3)
      u(30,20) = 0
    end if
  end do
  print *, step, i, j, time, sum(u), sum(next), history
end program watched_steps
