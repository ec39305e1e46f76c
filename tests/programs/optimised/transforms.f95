! The textbook forms of a radix-2 transform, at a constant size and at one that is read.
! flags: --machine ft64
program transforms
  implicit none
  integer, parameter :: m = 9
  integer :: stages, i, j, half
  complex :: a(2**m)
  real :: f(20, 300), y
  read *, stages
  a = [(cmplx(iand(i, 7), 1), i = 1, size(a))]
  half = 1
  do while (half < size(a))  ! becomes: a loop of 9 stages is unrolled here
    do j = 1, half  ! becomes: runs on the clusters
      do i = j, size(a), 2 * half
        a(i) = 0.5 * (a(i) + a(i + half))
      end do
    end do
    half = 2 * half
  end do
  print *, half, a(1), a(77)
  call transform(stages, 2**stages)
  print *, a(1), a(77), a(512)
  ! Its last groups are short, so the trips of its inner loop differ.
  call transform(stages - 2, 300)
  print *, a(1), a(77), a(301)
  y = 1
  do j = 1, 300  ! becomes: y becomes an array
    do i = 1, 20
      f(i, j) = i * y
    end do
    y = 0.999 * y
  end do
  print *, y, f(1, 1), f(20, 300)
contains
  subroutine transform(stages, n)
    integer, intent(in) :: stages, n
    complex :: t, u
    integer :: stage, span, i, j
    do stage = 1, stages
      span = 2**stage
      u = (1.0, 0.0)
      do j = 1, span / 2  ! becomes: runs on the clusters
        do i = j, n, span
          t = a(i + span / 2) * u
          a(i + span / 2) = a(i) - t
          a(i) = a(i) + t
        end do
        u = u * (0.8, 0.6)
      end do
    end do
  end subroutine transform
end program transforms
