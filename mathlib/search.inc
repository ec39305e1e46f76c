    ! All keys bisect together, a few levels in each pass. Until the end, places counts the entries that are
    ! known to be below each key.
    integer, intent(out) :: places(:)
    integer, parameter :: levels = 3
    integer :: step, below, probe, level, i

    call require_size('search', 'places', size(places), size(keys))
    places = 0
    step = min(size(table), 1)
    do while (step > 0 .and. step <= size(table) / 2)
      step = 2 * step
    end do
    do while (step > 0)
      do i = 1, size(keys)
        below = places(i)
        do level = 0, levels - 1
          probe = min(below + max(ishft(step, -level), 1), size(table))
          if (table(probe) < keys(i)) below = probe
        end do
        places(i) = below
      end do
      step = ishft(step, -levels)
    end do
    places = places + 1
