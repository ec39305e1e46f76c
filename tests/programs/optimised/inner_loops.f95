! Independent loops whose inner loops run in each cluster.
! flags: --machine ft64
! flags: --set clusters.count=4 --set clusters.scratchpad_words=64
program inner_loops
  implicit none
  integer, parameter :: n = 300, tall = 140
  integer :: i, j, k, m, spans(n)
  real :: w(tall), u(tall, n), line(20), v(20, 20, 20), r(20, 20, 20)
  real, allocatable :: b(:, :)
  character(2) :: text = '11'

  read (text, *) m
  allocate (b(m, n))
  do j = 1, n
    spans(j) = mod(j, 5)
    b(:, j) = [(mod(i * j, 17), i = 1, m)]
    u(:, j) = [(mod(i + j, 13), i = 1, tall)]
  end do
  v = reshape([(mod(i, 29), i = 1, size(v))], shape(v))
  r = 0
  print *, b(1, 1)

  ! The scratchpad's index starts at a value that only the run knows.
  do j = 1, n
    call mirror(b(:, j), spans(j))
  end do
  print *, b(:, 7), b(:, n)

  ! The window of a recurrence takes its first word from memory, and its results are transposed.
  do j = 1, n  ! becomes: gets its own copy of w
    w(1) = 0.25
    do k = 2, tall
      w(k) = 1 / (4 - w(k-1))
      u(k, j) = (u(k, j) - u(k-1, j)) * w(k)
    end do
    do k = tall - 1, 1, -1
      u(k, j) = u(k, j) - w(k) * u(k+1, j)
    end do
  end do
  print *, u(1, 1), u(tall, 9), u(70, n)

  ! A work row between two nests.
  do k = 2, 19  ! becomes: values of line stay on the chip
    do j = 2, 19
      do i = 1, 20
        line(i) = v(i, j-1, k) + v(i, j+1, k) + v(i, j, k-1) + v(i, j, k+1)
      end do
      do i = 2, 19
        r(i, j, k) = v(i, j, k) - 0.25 * (line(i-1) + line(i+1))
      end do
    end do
  end do
  print *, r(:, 2, 2), r(:, 19, 11)

  ! In one iteration the two are one element, and the read sees the write of the inner loop's last turn.
  do k = 1, 3
    do j = 2, 100
      do i = 1, m
        u(j, k+1) = u(j, k+1) - 0.5 * u(j, j-1)
      end do
    end do
  end do
  print *, u(2:6, 2:4)
contains
  subroutine mirror(column, span)
    real, intent(inout) :: column(m)
    integer, intent(in) :: span
    real :: copy(m)
    integer :: level
    do level = m, 1, -1
      copy(level) = column(level) + level
    end do
    do level = 2 + span, m - 3
      column(m + 1 - level) = copy(level) + column(m + 1 - level)
    end do
  end subroutine mirror
end program inner_loops
