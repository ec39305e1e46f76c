! A stream may pass the end of an assumed-size array where an IF stops the source, but not that of the memory.
! flags: --disable inline
program beyond_assumed_size
  implicit none
  call run
contains
  recursive subroutine run
    integer, parameter :: n = 4000
    integer :: w(n), i
    integer, save :: b(90000)
    w = (/ (i, i = 1, n) /)
    b = 0
    b(:n) = 1
    call take(size(b), w, b)
    print *, sum(b)
    b = 0
    b(86001:) = 1
    call take_behind(size(b), w, b)
    print *, sum(b)
  end subroutine
  subroutine take(n, w, b)
    integer :: n, w(*), b(n), i
    do i = 1, n
      if (b(i) > 0) b(i) = w(i)
    end do
  end subroutine
  subroutine take_behind(n, w, b)
    integer :: n, w(*), b(n), i
    do i = 1, n
      if (b(i) > 0) b(i) = w(i - 86000)
    end do
  end subroutine
end program beyond_assumed_size
