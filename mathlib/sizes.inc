  ! Stops the program unless an argument has the number of elements that it must.
  subroutine require_size(routine, argument, actual, wanted)
    character(*), intent(in) :: routine, argument
    integer, intent(in) :: actual, wanted

    if (actual /= wanted) then
      write (0, '(4a,i0,a,i0)') routine, ': ', argument, ' must have ', wanted, ' elements, but it has ', actual
      stop 1
    end if
  end subroutine require_size

  ! The same for one that may be larger.
  subroutine require_room(routine, argument, actual, wanted)
    character(*), intent(in) :: routine, argument
    integer, intent(in) :: actual, wanted

    if (actual < wanted) then
      write (0, '(4a,i0,a,i0)') routine, ': ', argument, ' must have at least ', wanted, &
        ' elements, but it has ', actual
      stop 1
    end if
  end subroutine require_room
