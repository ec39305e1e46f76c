  ! b becomes the transpose of a.
  subroutine mathlib_transp(a, b)
    real(wp), intent(in) :: a(:,:)
    real(wp), intent(out) :: b(:,:)

    if (size(b,1) /= size(a,2) .or. size(b,2) /= size(a,1)) then
      write (0, '(6(a,i0))') 'transp: a is ', size(a,1), ' x ', size(a,2), ', so b must be ', &
        size(a,2), ' x ', size(a,1), ', but it is ', size(b,1), ' x ', size(b,2)
      stop 1
    end if
    b = transpose(a)
  end subroutine mathlib_transp
