! Arrays that share storage at a constant offset stream as one, unless a value passes along that offset.
program equivalent_arrays
  implicit none
  integer :: whole(4000), low(2000), high(2000), x(2001), y(2000), grid(50,40), flat(2000), beside(9), i, j
  common /work/ beside, whole
  equivalence (whole(1), low(1)), (whole(2001), high(1)), (x(2), y(1)), (grid, flat)
  whole = [(mod(i * i, 17), i = 1, 4000)]
  beside = 7
  do i = 1, 2000  ! becomes: runs on the clusters
    low(i) = whole(i) + high(i)
  end do
  x = whole(:2001)
  do i = 1, 2000  ! becomes: runs on the clusters
    x(i) = 2 * y(i) + 1
  end do
  do i = 1, 2000
    y(i) = mod(3 * x(i) + y(i), 101)
  end do
  grid = 3
  do j = 1, 40  ! becomes: runs on the clusters
    do i = 1, 50
      grid(i,j) = flat(i + 50 * (j - 1)) + i * j
    end do
  end do
  print *, sum(whole), sum(x), x(2001), sum(flat), beside
end program equivalent_arrays
