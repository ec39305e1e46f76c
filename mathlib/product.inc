    ! The arithmetic of gemm, sgemm and dgemm. Each sum is taken in the order of l.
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
      c(:m,:n) = alpha * total
    else
      c(:m,:n) = alpha * total + beta * c(:m,:n)
    end if
