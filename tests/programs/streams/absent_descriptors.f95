! A loop may name, under a test of PRESENT, an array whose descriptor lies in an argument that is absent.
! flags: --disable procedures
module work
  implicit none
  integer, parameter :: n = 4000, m = 64
  type holder
    integer, allocatable :: v(:), w(:,:)
  end type
  integer :: z(n) = 1, g(m,m) = 1, h(m,m) = 0, place(n) = 7
contains
  subroutine by_pointer(y)
    integer, pointer, optional :: y(:)
    integer :: i
    do i = 1, n
      z(i) = z(i) + 1
      if (present(y)) y(i) = i
    end do
    do i = 1, n
      if (present(y)) z(i) = z(i) + y(place(i)) + size(y) + y(2)
    end do
    do i = 1, n
      z(i) = z(i) + 1
      if (present(y)) y(place(i)) = y(place(i)) + 1
    end do
  end subroutine

  subroutine in_nests(y)
    integer, allocatable, optional :: y(:,:)
    integer :: i, j, step
    do step = 1, 4
      do j = 2, m - 1
        do i = 2, m - 1
          h(i,j) = g(i-1,j) + g(i,j+1)
          if (present(y)) h(i,j) = h(i,j) + y(i,j)
        end do
      end do
      g(2:m-1,2:m-1) = h(2:m-1,2:m-1)
    end do
  end subroutine

  subroutine in_record(t)
    type(holder), optional :: t
    integer :: i, j
    do i = 1, n
      z(i) = z(i) + 1
      if (present(t)) z(i) = z(i) + t%v(i)
    end do
    do j = 1, m
      do i = 1, m
        g(i,j) = g(i,j) + 1
        if (present(t)) t%w(i,j) = g(i,j)
      end do
    end do
  end subroutine
end module

program absent_descriptors
  use work
  implicit none
  integer, pointer :: p(:)
  integer, allocatable :: a(:,:)
  type(holder) :: t
  allocate (p(n), a(m,m), t%v(n), t%w(m,m))
  a = 3
  t%v = 5
  call by_pointer()
  call by_pointer(p)
  call in_nests()
  call in_nests(a)
  call in_record()
  call in_record(t)
  print *, sum(p), sum(z), sum(g), sum(t%w)
end program
