    ! The arithmetic of gemm, sgemm and dgemm. Each sum is taken in the order of l.
    ! Without products, c becomes beta c whatever alpha is: to add -0 changes no bit.
    weight = merge(sign(0.0_wp, -1.0_wp), alpha, alpha == 0 .or. k == 0)
    total = 0
    if (alpha == 0) then
      continue
    else if (turns_a .and. turns_b) then
      do j = 1, n
        do i = 1, m
          do l = 1, k
            total(i,j) = total(i,j) + a(l,i) * b(j,l)
          end do
        end do
      end do
    else if (turns_a) then
      do j = 1, n
        do i = 1, m
          do l = 1, k
            total(i,j) = total(i,j) + a(l,i) * b(l,j)
          end do
        end do
      end do
    else if (turns_b) then
      do j = 1, n
        do l = 1, k
          do i = 1, m
            total(i,j) = total(i,j) + a(i,l) * b(j,l)
          end do
        end do
      end do
    else
      do j = 1, n
        do l = 1, k
          do i = 1, m
            total(i,j) = total(i,j) + a(i,l) * b(l,j)
          end do
        end do
      end do
    end if
    if (beta == 0) then
      c(:m,:n) = weight * total + 0  ! which makes 0 of -0
    else
      c(:m,:n) = weight * total + beta * c(:m,:n)
    end if
