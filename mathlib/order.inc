  ! Rearranges order so that the codes would rise, read as unsigned numbers. Equal ones keep their order.
  ! It is a radix sort, which passes over the digits that all codes share. The codes are lost.
  subroutine order_by_codes(n, codes, order)
    integer, intent(in) :: n
    integer, intent(inout) :: codes(n), order(n)
    integer, parameter :: digit_bits = 8, last_digit = 2**digit_bits - 1
    integer :: next(0:last_digit), moved_codes(n), moved_order(n)
    integer :: varying, shift, digit, place, total, i

    varying = 0
    do i = 2, n
      varying = ior(varying, ieor(codes(i), codes(1)))
    end do
    do shift = 0, bit_size(varying) - digit_bits, digit_bits
      if (ibits(varying, shift, digit_bits) == 0) cycle
      next = 0
      do i = 1, n
        digit = iand(ishft(codes(i), -shift), last_digit)
        next(digit) = next(digit) + 1
      end do
      total = 1
      do digit = 0, last_digit
        place = total
        total = total + next(digit)
        next(digit) = place
      end do
      do i = 1, n
        digit = iand(ishft(codes(i), -shift), last_digit)
        place = next(digit)
        next(digit) = place + 1
        moved_codes(place) = codes(i)
        moved_order(place) = order(i)
      end do
      codes = moved_codes
      order = moved_order
    end do
  end subroutine order_by_codes

  subroutine order_of_integers(keys, order)
    integer, intent(in) :: keys(:)
    integer, intent(out) :: order(size(keys))
    integer :: codes(size(keys)), i

    do i = 1, size(keys)
      codes(i) = ieor(keys(i), ibset(0, bit_size(i) - 1))
      order(i) = i
    end do
    call order_by_codes(size(keys), codes, order)
  end subroutine order_of_integers
