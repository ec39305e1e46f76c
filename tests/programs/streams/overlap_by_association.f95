! An argument is also reached through a module, a host, a pointer or a record.
! flags: --disable inline
module state
  implicit none
  integer, parameter :: n = 600
  type grid
    real, allocatable :: u(:), v(:)
  end type
  real :: fixed(n)
  real, allocatable :: grown(:)
  real, pointer :: pointed(:)
contains
  subroutine from_fixed(y)
    real :: y(:)
    integer :: i
    do i = 1, size(y)
      y(i) = fixed(i) + 1
    end do
  end subroutine

  subroutine from_grown(y)
    real :: y(n-1)
    integer :: i
    do i = 1, n - 1
      y(i) = element(i) + 2
    end do
  end subroutine

  real function element(i)
    integer, intent(in) :: i
    element = grown(i)
  end function

  subroutine from_pointed(y)
    real :: y(n-1)
    integer :: i
    do i = 1, n - 1
      y(i) = pointed(i) + 3
    end do
  end subroutine

  subroutine from_record(g, y)
    type(grid) :: g
    real :: y(n-1)
    integer :: i
    do i = 1, n - 1
      y(i) = g%u(i) + g%v(i)
    end do
  end subroutine

  subroutine from_allocatable(x, y)
    real, allocatable :: x(:), y(:)
    integer :: i
    do i = 2, n
      y(i) = x(i-1) + 4
    end do
  end subroutine

  subroutine sections(x, y)
    real :: x(:,:), y(:,:)
    y = x + 1
  end subroutine

  subroutine outer(x, y, z)
    real :: x(:), y(:)
    real, optional :: z(:)
    call inner
    if (present(z)) z = x + y
  contains
    subroutine inner
      integer :: i
      do i = 1, size(y)
        y(i) = x(i) + 5
      end do
    end subroutine
  end subroutine
end module

program overlap_by_association
  use state
  implicit none
  real, target :: aim(n)
  real :: own(n), m(40,40)
  type(grid) :: g
  integer :: k

  fixed = 1
  call from_fixed(fixed(2:))
  allocate (grown(n), g%u(n), g%v(n))
  grown = 1
  call from_grown(grown(2:))
  print *, sum(fixed), sum(grown)
  call from_allocatable(grown, grown)
  aim = 1
  pointed => aim
  call from_pointed(aim(2:))
  g%u = 1
  g%v = 2
  call from_record(g, g%u(2:))
  print *, sum(grown), sum(aim), sum(g%u)
  own = 1
  call from_host(own(2:))
  print *, sum(own)
  call outer(own(:n-2), own(3:))
  print *, sum(own)
  call outer(own(:200), own(201:400), own(202:401))
  print *, sum(own)
  do k = 19, 21
    m = 1
    call sections(m(:20,:), m(k:k+19,:))
    call sections(m(1:39:2,:), m(2:40:2,:))
    call sections(m(:30,:20), m(2:31,k:k+19))
    print *, sum(m)
  end do
contains
  subroutine from_host(y)
    real :: y(:)
    integer :: i
    do i = 1, size(y)
      y(i) = own(i) + 6
    end do
  end subroutine
end program
