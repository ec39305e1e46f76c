    logical, intent(in), optional :: exclusive
    logical :: leaves_own_out
    integer :: i

    call require_size('prefix_sum', 'sums', size(sums), size(x))
    leaves_own_out = .false.
    if (present(exclusive)) leaves_own_out = exclusive
    total = 0
    do i = 1, size(x)
      sums(i) = merge(total, total + x(i), leaves_own_out)
      total = total + x(i)
    end do
