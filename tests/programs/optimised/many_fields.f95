! Unrolling makes a field of every row here, which the search for a time tile must not take on.
program many_fields
  real :: a(8, 7, 3), store(16, 15, 3)
  integer :: c(8, 7, 3), i
  a = reshape([(mod(i, 11), i = 1, 168)], shape(a))
  store = reshape([(mod(i, 5), i = 1, 720)], shape(store))
  c = 1
  call steps(a, store(2:16:2, 14:2:-2, :), c(:, 7:1:-1, :))
  print *, sum(c), sum(int(store))
contains
  subroutine steps(a, b, c)
    real :: a(:, :, :), b(:, :, :)
    integer :: c(:, :, :), step, i, j
    do step = 1, 3  ! becomes: it uses over 64 grids
      c = iand(int(c + 3 * a), 255)
      do i = 1, 8
        do j = 6, 2, -1
          b(i, j-1, 3) = iand(int(a(i, j+1, 3) + 3 * b(i, j, 2)), 255)
        end do
      end do
      c(:, 7, :) = iand(int(sum(b, 2)), 255)
    end do
  end subroutine
end program
