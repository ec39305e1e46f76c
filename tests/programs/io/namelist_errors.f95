! Each line of the input is a group. None may end early without an error.
program namelist_errors
  character(60) :: line
  character(12) :: path, words(2)
  integer :: n, status
  logical :: flag
  namelist /g/ path, words, n, flag
  do
    read (*, '(a)', end=9) line
    path = '-'
    words = '-'
    n = 0
    flag = .false.
    read (line, g, iostat=status)
    if (status /= 0) print *, line, ' is refused'
    if (status == 0) print *, line, path, words, n, flag
  end do
9 end program
