! Namelist input in any order and with any part of a variable, and output as gfortran lays it out.
program groups
  implicit none
  type cell
    integer :: id = 0
    real :: at(2) = 0
    character(2) :: tag = '"'
  end type
  type(cell) :: cells(2), one
  integer :: steps = 5, grid(2, 0:1) = 0, status
  integer(8) :: big = -7
  real :: dt = 1.5, v(4) = 1e20
  real(8) :: tolerance = 2
  logical :: t = .false., flags(3) = .true.
  character(6) :: title = 'none'
  complex :: z(2) = 0
  character(40) :: text
  namelist /run/ steps, dt, title, t, flags
  namelist /mesh/ grid, v, z, cells /run/ big, tolerance
  namelist /mesh/ one

  write (*, run)
  read (*, nml=run)
  read (*, mesh)
  write (*, nml=run)
  write (*, mesh, delim='apostrophe')
  text = '&run steps=9 /'
  read (text, run)
  text = '&run step=1 /'
  read (text, run, iostat=status)
  print *, steps, status > 0
  read (*, run, iostat=status)
  print *, status
end program
