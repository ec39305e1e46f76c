! A transfer of several components also moves those between them, which the loop stores.
! flags: --strip-size 64
! flags: --machine ft64
program gaps_in_records
  implicit none
  integer, parameter :: n = 3000
  type point
    real :: x
    integer :: k
    real :: y, z
  end type
  type row
    real :: u(60)
    integer :: k(60)
    real :: v(60)
  end type
  type(point) :: p(n), q(n)
  type(row) :: r(40)
  integer :: i, j, t
  do i = 1, n
    p(i) = point(mod(i, 7), i, mod(i, 5), 1)
  end do
  do j = 1, 40
    r(j) = row(j, 2 * j, 3)
  end do
  print *, p(n)

  do i = 1, n - 1
    p(i+1)%k = p(i)%x + p(i)%y
  end do
  print *, sum(p%k)
  do i = 2, n
    p(i-1)%k = p(i)%x * p(i)%y + p(i)%z
  end do
  print *, sum(p%k)
  do i = 1, n - 1
    p(i)%k = p(i)%x + p(i)%y + p(i+1)%x + p(i+1)%y
  end do
  print *, sum(p%k)
  do i = 1, n - 1
    p(i+1)%y = p(i)%x + p(i)%z
  end do
  print *, sum(int(p%y))
  do i = 1, n
    q(i)%k = i
    q(i)%x = p(i)%y
    q(i)%y = p(i)%k
  end do
  print *, sum(q%k), sum(int(q%x + q%y))

  do j = 1, 39
    do i = 1, 60
      r(j+1)%k(i) = r(j)%u(i) + r(j)%v(i)
    end do
  end do
  print *, r(40)%k(:3), r(7)%k(60)
  do j = 2, 40
    do i = 2, 60
      r(j)%u(i) = 0.5 * (r(j)%u(i-1) + r(j-1)%u(i))
      r(j)%k(i) = r(j)%k(i) + i
    end do
  end do
  print *, r(40)%u(60), (sum(r(j)%k), j = 1, 40)
  do t = 1, 12
    do j = 2, 39
      do i = 2, 59
        r(j)%k(i) = r(j)%k(i) + r(j-1)%v(i) + r(j+1)%v(i)
      end do
    end do
    do j = 2, 39
      do i = 2, 59
        r(j)%v(i) = iand(r(j)%k(i-1) + r(j)%k(i+1), 15)
      end do
    end do
  end do
  print *, (sum(r(j)%k), sum(int(r(j)%v)), j = 1, 40)
end program
