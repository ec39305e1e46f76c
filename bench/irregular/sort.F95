! Sorts n keys of 31 bits: with the library, or with -DMERGE by a merge sort on the host.
program sorting
  use mathlib
  implicit none
  integer, parameter :: n = 65536
  integer :: keys(n), i, state

  state = 12345
  do i = 1, n
    state = ieor(state, ishft(state, 13))
    state = ieor(state, ishft(state, -17))
    state = ieor(state, ishft(state, 5))
    keys(i) = ishft(state, -1)
  end do
  call work()
  print *, all(keys(:n-1) <= keys(2:)), keys(::n/4)

contains

#ifdef MERGE
  subroutine work()
    integer :: spare(n), width

    width = 1
    do while (width < n)
      call merge_runs(keys, spare, width)
      call merge_runs(spare, keys, 2 * width)
      width = 4 * width
    end do
  end subroutine work

  ! Each key is read once and written once.
  subroutine merge_runs(from, to, width)
    integer, intent(in) :: from(n), width
    integer, intent(out) :: to(n)
    integer :: start, left, right, left_end, right_end, left_key, right_key, k

    !$sf95 host
    do start = 1, n, 2 * width
      left = start
      left_end = min(start + width - 1, n)
      right = left_end + 1
      right_end = min(left_end + width, n)
      left_key = from(left)
      right_key = huge(1)
      if (right <= right_end) right_key = from(right)
      do k = start, right_end
        if (left_key <= right_key) then
          to(k) = left_key
          left = left + 1
          left_key = huge(1)
          if (left <= left_end) left_key = from(left)
        else
          to(k) = right_key
          right = right + 1
          right_key = huge(1)
          if (right <= right_end) right_key = from(right)
        end if
      end do
    end do
  end subroutine merge_runs
#else
  subroutine work()
    call sort(keys)
  end subroutine work
#endif
end program sorting
