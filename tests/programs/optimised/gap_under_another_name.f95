! One load of whole records would take in the component that the loop stores under another name.
! flags: --strip-size 200
program gap_under_another_name
  implicit none
  type cell
    real :: a, b, c, d
  end type cell
  type entry
    integer :: a
    real :: c
    integer :: d
  end type entry
  type(cell), target :: cells(3000)
  type(entry), target :: entries(3000)
  real, pointer :: c(:)
  integer :: i, n
  character(4) :: text = '3000'
  read (text, *) n
  do i = 1, n
    cells(i) = cell(i, 2, 0, mod(i, 7))
    entries(i) = entry(i, 0, mod(i, 5))
  end do
  c => cells(:n)%c
  print *, c(1)
  call mix(c)
  print *, cells(:3), cells(n)
  c => entries(:n)%c
  print *, c(1)
  do i = 2, n - 1
    c(i + 1) = 3 * entries(i)%a + entries(i)%d
  end do
  print *, entries(:3), entries(n)
contains
  subroutine mix(part)
    real :: part(:)
    do i = 2, n - 1
      part(i + 1) = 3 * cells(i)%a + cells(i)%b + cells(i)%d
    end do
  end subroutine mix
end program gap_under_another_name
