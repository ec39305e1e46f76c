    ! The counts are scanned, and then each value writes its own stretch.
    integer, intent(in) :: counts(:)
    integer, intent(out) :: total
    integer, intent(out), optional :: ranks(:)
    integer :: first(size(counts) + 1), i, k

    call require_size('expand', 'counts', size(counts), size(values))
    first(1) = 1
    do i = 1, size(counts)
      first(i+1) = first(i) + max(counts(i), 0)
    end do
    total = first(size(counts) + 1) - 1
    call require_room('expand', 'copies', size(copies), total)
    if (present(ranks)) then
      call require_room('expand', 'ranks', size(ranks), total)
      do i = 1, size(counts)
        do k = first(i), first(i+1) - 1
          copies(k) = values(i)
          ranks(k) = k - first(i) + 1
        end do
      end do
    else
      do i = 1, size(counts)
        do k = first(i), first(i+1) - 1
          copies(k) = values(i)
        end do
      end do
    end if
