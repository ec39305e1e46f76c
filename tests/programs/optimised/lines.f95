! Sweeps through work rows, whose loops each cluster runs as one.
! flags: --machine ft64
! flags: --set clusters.count=4 --set clusters.scratchpad_words=16
program lines
  implicit none
  integer, parameter :: n = 150, m = 27
  integer :: q(3, n, m), p(3, m, n), u(0:n+1, m), ends(m), i, j, k, length
  integer :: line(3, -1:n+2), flux(3, 0:n), w(0:n+1), stale(0:300), planes(0:n, 5), s(5, m, n)
  integer, allocatable :: v(:, :), r(:, :, :), row(:)
  character(3) :: text = '290'

  read (text, *) length
  allocate (v(length, m), r(2, m, length), row(0:length+1))
  q = reshape([(mod(i * 7, 23), i = 1, size(q))], shape(q))
  p = reshape([(mod(i * 5, 19), i = 1, size(p))], shape(p))
  s = reshape([(mod(i * 9, 37), i = 1, size(s))], shape(s))
  u = reshape([(mod(i * 3, 17), i = 1, size(u))], shape(u))
  v = reshape([(mod(i * 11, 29), i = 1, size(v))], shape(v))
  r = reshape([(mod(i * 13, 31), i = 1, size(r))], shape(r))

  do j = 1, m  ! becomes: runs the loops inside it as one
    line(:, 1:n) = q(:, :, j)
    call sweep
    q(:, :, j) = line(:, 1:n)
  end do
  print *, sum(q), q(:, :2, 3), q(:, n-1:, m)

  ! The records of neighbouring lines lie side by side, one field is left alone, and the last tile is partial.
  do j = 1, m  ! becomes: runs the loops inside it as one
    line(:, 1:n) = p(:, j, :)
    call sweep
    p(:2, j, :) = line(:2, 1:n)
  end do
  print *, sum(p), p(:, 3, :2), p(:, m, n-1:)

  ! The grid is read again behind the turn, and its halo keeps its values.
  do j = 1, m  ! becomes: runs the loops inside it as one
    k = 3 * j
    do i = 0, n
      w(i) = u(i+1, j) - u(i, j) + k
    end do
    w(n+1) = -w(n)
    do i = 1, n
      if (w(i+1) > w(i-1)) u(i, j) = u(i, j) + w(i+1) - w(i-1)
    end do
    ends(j) = w(n+1)
  end do
  print *, sum(u), u(:2, 5), u(n-1:, m), ends

  ! Only the run knows the length.
  do j = 1, m  ! becomes: runs the loops inside it as one
    row(1:length) = v(:, j) * r(1, j, :)
    row(0) = 3 * row(1)
    row(length+1) = row(length)
    v(:, j) = row(2:) - row(:length-1)
    r(2, j, :) = row(2:) + row(1:length)
  end do
  print *, sum(v), v(:2, 4), v(length-1:, m), sum(r), r(:, m, length)

  ! Records of five fields, a work array with its fields last, and a boundary under a test.
  do j = 1, m  ! becomes: runs the loops inside it as one
    do k = 1, 5
      planes(1:n, k) = s(k, j, :)
    end do
    planes(0, :) = 0
    if (length > 7) then
      planes(0, 2) = planes(1, 2)
      planes(n, 2) = -planes(n, 2)
    end if
    do k = 1, 5
      s(k, j, :) = planes(1:, k) - 2 * planes(:n-1, 6-k)
    end do
  end do
  print *, sum(s), s(:, 7, :2), s(:, m, n)

  ! A line of one point reads what a longer one has left.
  do k = 1, 2
    do j = 1, m
      stale(1:length) = v(:length, j) + 1
      stale(0) = stale(2)
      v(:length, j) = stale(1:length) - stale(:length-1)
    end do
    length = 1
  end do
  print *, sum(v), v(1, :)

  ! No shift brings the far end round in time.
  do j = 1, m
    w(1:n) = 2 * u(1:n, j)
    w(0) = w(n)
    w(n+1) = w(1)
    u(1:n, j) = w(2:) - w(:n-1)
  end do
  print *, sum(u), u(:2, 5), u(n-1:, m)

contains

  subroutine sweep
    integer :: i
    do i = 0, 1
      line(:, -i) = line(:, 1+i)
      line(:, n+1+i) = -line(:, n-i)
    end do
    do i = 0, n
      flux(:, i) = 7 * (line(:, i) + line(:, i+1)) - line(:, i-1) - line(:, i+2) + line(1, i)
    end do
    do i = 1, n
      line(:, i) = line(:, i) - (flux(:, i) - flux(:, i-1))
    end do
  end subroutine
end program
