! Sequential, direct and stream files, formatted and not; positioning; and what INQUIRE and IOSTAT= tell.
program files
  implicit none
  integer :: u, i, n, status, a(5)
  real(8) :: x
  complex :: z
  character(12) :: line, lines(3)
  character(60) :: message
  logical :: there

  open (10, file='text.tmp', status='replace')
  write (10, '(i3)') (i, i = 1, 4)
  write (10, '(a)', advance='no') 'open'
  rewind 10
  read (10, *) n, i
  backspace (10)
  read (10, *) i
  write (10, *) 'new end'
  backspace 10
  read (10, '(a)') line
  print *, n, i, line
  read (10, *, iostat=status, iomsg=message) n
  print *, status, trim(message)
  backspace 10
  write (10, '(a)') 'last'
  close (10)
  open (newunit=u, file='text.tmp', position='append', action='write')
  write (u, '(a)', advance='no') 'appended'
  read (u, *, iostat=status) n
  print *, u, status > 0
  close (u)
  open (10, file='text.tmp', status='old', action='read')
  do
    read (10, '(a5)', advance='no', size=n, eor=10, end=20) line
    write (*, '(a)', advance='no') line(:n) // '+'
    cycle
10  print '(a)', line(:n) // '|'
  end do
20 rewind (10)
  a = 0
  read (10, *, err=30) (a(i), i = 1, 5)
30 print *, a
  call tell(10)
  close (10, status='delete')
  call tell(10)
  inquire (file='text.tmp', exist=there)
  open (10, file='text.tmp', status='old', iostat=status, iomsg=message)
  print *, there, status, trim(message)

  open (11, status='scratch', form='unformatted')
  write (11) 1, 2.5d0, 'abc'
  write (11)
  write (11) (1.0, 2.0), a
  backspace 11
  read (11) z
  rewind 11
  read (11) n, x
  read (11, iostat=status) i
  print *, z, n, x, status
  endfile 11
  rewind 11
  read (11); read (11)
  read (11, iostat=status) z
  print *, status

  inquire (iolength=n) x, a(1:2)
  open (12, status='scratch', access='direct', recl=n)
  write (12, rec=3) 3d0, 30
  write (12, rec=1) 1d0
  read (12, rec=3) x, i
  print *, n, x, i
  call tell(12)
  open (13, file='direct.tmp', access='direct', form='formatted', recl=4, status='replace')
  write (13, '(i2)', rec=2) 7, 8
  read (13, '(a4)', rec=3) line
  inquire (13, size=n)
  print *, line, n
  close (13, status='delete')

  open (14, file='bytes.tmp', access='stream', status='replace')
  write (14) 'abcd', 258
  write (14, pos=2) 'X'
  read (14, pos=1) line(1:4), i
  inquire (14, pos=n)
  read (14, iostat=status) i
  print *, line(1:4), n, status
  close (14, status='delete')

  endfile 16
  rewind 16
  read (16, iostat=status) i
  close (16, status='delete')
  open (16, status='scratch')
  write (16, '(a)') 'bad', '12'
  rewind 16
  read (16, '(i3)', iostat=n) i
  read (16, '(i3)') i
  print *, status, n, i

  write (15, *) 'unopened'
  flush (15)
  inquire (15, name=line)
  print *, line
  close (15, status='delete')

  write (lines, '(i2)') 1, 2, 3
  read (lines(3:1:-1), *) a(1:3)
  print *, lines, a(1:3)
  read (*, *) n, z
  print *, n, z, cmplx(z, kind=8), (1e20, -1e-20)
  print '(2f6.2)', z
  write (*, *, delim='quote', decimal='comma') 'a"b', 1.5, z
contains
  subroutine tell(unit)
    integer, intent(in) :: unit
    character(12) :: words(6)
    logical :: is_open
    integer :: next, length
    inquire (unit, opened=is_open, access=words(1), form=words(2), action=words(3), direct=words(4), &
             blank=words(5), write=words(6), nextrec=next, recl=length)
    print *, is_open, words, next, length
  end subroutine
end program
