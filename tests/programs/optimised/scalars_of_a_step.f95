! Scalars that a time tile must not take for what they seem: a second name of a point, the counter of a
! finished nest, and a subscript whose source is assigned just after it.
program scalars_of_a_step
  implicit none
  integer, parameter :: n = 120, m = 110
  integer :: i, j, k, l, t, probe(6), u(n,n), v(n,n), c(n,n,2)
  integer, target :: w(n,n)
  integer, pointer :: point
  do j = 1, n
    do i = 1, n
      u(i,j) = mod(i*7 + j*j*3, 101)
      v(i,j) = mod(i + 5*j, 17)
    end do
  end do
  w = u
  point => w(7,9)
  do t = 1, 6
    v(2:m,2:m) = iand(w(1:m-1,2:m) + w(3:m+1,2:m) + w(2:m,1:m-1), 1023)
    w(2:m,2:m) = v(2:m,2:m)
    probe(t) = point
  end do
  print *, probe

  do t = 1, 6
    do j = 2, m
      do i = 2, m
        v(i,j) = iand(u(i-1,j) + u(i+1,j) + u(i,j-1) + u(i,j+1), 1023)
      end do
    end do
    k = j
    do j = 2, m
      do i = 2, m
        u(i,j) = v(i,j) + v(i,k)
      end do
    end do
  end do
  print *, sum(u)

  c(:,:,1) = 1
  c(:,:,2) = 20
  l = 1
  do t = 1, 6
    k = l
    l = 2
    v(2:m,2:m) = iand(u(1:m-1,2:m) + u(3:m+1,2:m) + u(2:m,1:m-1), 1023)
    u(2:m,2:m) = v(2:m,2:m) + c(2:m,2:m,k)
  end do
  print *, sum(u)
end program scalars_of_a_step
