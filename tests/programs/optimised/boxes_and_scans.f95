! The matrix's dependences tell apart two walks of one array, and two recurrences in one.
! flags: --machine ft64
program boxes_and_scans
  implicit none
  integer, parameter :: n = 600, m = 150
  integer :: a(m / 2, 2 * n), sums(2, 5000), i, k, s
  a = reshape([(mod(i * 7, 251), i = 1, m * n)], [m / 2, 2 * n])
  do i = 1, n   ! becomes: each cluster runs the loops inside it in order
    s = 0
    do k = 1, m / 2
      s = iand(3 * s + a(k, i + n), 255)
      if (s == 7) exit
      a(k, i) = s
    end do
  end do
  print *, sum(a), a(9, ::100)

  sums = reshape([(mod(i * 5, 13), i = 1, 10000)], [2, 5000])
  do k = 2, 5000   ! becomes: is a scan by add
    sums(1, k) = sums(1, k-1) + mod(k, 3)
    sums(2, k) = sums(2, k-1) + sums(1, k) / 64
  end do
  print *, sums(:, 77), sums(:, 5000)

  ! The second store comes between the first and its reader.
  do k = 2, 5000   ! becomes: stays on the host
    sums(1, k) = iand(sums(1, k-1) + sums(2, k), 255)
    sums(1, k - mod(k, 2)) = k
  end do
  print *, sum(sums(1, :))
end program boxes_and_scans
