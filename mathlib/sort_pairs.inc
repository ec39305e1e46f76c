    integer :: order(size(keys))

    call require_size('sort', 'values', size(values), size(keys))
    call order_of(keys, order)
    keys = keys(order)
    values = values(order)
