  ! The bits of a real rise with it, once those of a negative one are inverted and its sign is.
  ! A double is two codes, and the more significant goes last.
  subroutine order_of_reals(keys, order)
    real(wp), intent(in) :: keys(:)
    integer, intent(out) :: order(size(keys))
    integer(wp), parameter :: all_bits = not(0_wp), sign_bit = ibset(0_wp, bit_size(all_bits) - 1)
    integer, parameter :: low_bits = bit_size(0) - 1
    integer(wp) :: bits
    real(wp) :: key
    integer :: codes(size(keys)), shift, i

    do i = 1, size(keys)
      order(i) = i
    end do
    do shift = 0, int(bit_size(bits)) - bit_size(i), bit_size(i)
      do i = 1, size(keys)
        key = keys(order(i))
        bits = merge(0_wp, transfer(key, bits), key == 0)
        bits = merge(all_bits, ieor(bits, merge(all_bits, sign_bit, bits < 0)), key /= key)
        codes(i) = ior(int(ibits(bits, shift, low_bits)), ishft(int(ibits(bits, shift + low_bits, 1)), low_bits))
      end do
      call order_by_codes(size(keys), codes, order)
    end do
  end subroutine order_of_reals

  subroutine mathlib_sort(keys)
    real(wp), intent(inout) :: keys(:)
    integer :: order(size(keys))

    call order_of_reals(keys, order)
    keys = keys(order)
  end subroutine mathlib_sort

  subroutine sort_with_reals(keys, values)
    real(wp), intent(inout) :: keys(:), values(:)
    include 'sort_pairs.inc'
  end subroutine sort_with_reals

  subroutine sort_with_integers(keys, values)
    real(wp), intent(inout) :: keys(:)
    integer, intent(inout) :: values(:)
    include 'sort_pairs.inc'
  end subroutine sort_with_integers

  subroutine sort_reals_by_integers(keys, values)
    integer, intent(inout) :: keys(:)
    real(wp), intent(inout) :: values(:)
    include 'sort_pairs.inc'
  end subroutine sort_reals_by_integers
