    integer, intent(in) :: keys(:)
    integer, intent(out) :: distinct(:), groups
    character(*), intent(in), optional :: operation
    character(8) :: chosen
    integer :: n, i

    n = size(keys)
    call require_size('reduce_by_key', 'values', size(values), n)
    chosen = 'sum'
    if (present(operation)) chosen = operation
    if (chosen /= 'sum' .and. chosen /= 'min' .and. chosen /= 'max') then
      write (0, '(3a)') "reduce_by_key: the operation must be 'sum', 'min' or 'max', but it is '", operation, "'"
      stop 1
    end if
    groups = 0
    if (n == 0) return
    if (min(size(distinct), size(results)) < n) then
      groups = 1 + count(keys(:n-1) /= keys(2:))
      call require_room('reduce_by_key', 'distinct', size(distinct), groups)
      call require_room('reduce_by_key', 'results', size(results), groups)
    end if

    ! Each key that differs from the one before closes a group.
    groups = 1
    distinct(1) = keys(1)
    total = values(1)
    if (chosen == 'sum') then
      do i = 2, n
        if (keys(i) /= keys(i-1)) then
          include 'next_group.inc'
        else
          total = total + values(i)
        end if
      end do
    else if (chosen == 'min') then
      do i = 2, n
        if (keys(i) /= keys(i-1)) then
          include 'next_group.inc'
        else
          total = min(total, values(i))
        end if
      end do
    else
      do i = 2, n
        if (keys(i) /= keys(i-1)) then
          include 'next_group.inc'
        else
          total = max(total, values(i))
        end if
      end do
    end if
    results(groups) = total
