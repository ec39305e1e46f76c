! Dummies that run backwards or have gaps, in procedures that are cloned and not inlined. No stream may take them
! for whole arrays.
! flags: --machine ft64
program sections_with_gaps
  implicit none
  integer, parameter :: n = 500, m = 6
  integer :: g(n,m,2), h(2*n,m), c(40,5,3,2), p(8,600), s(120,40), i, j, k
  forall (i = 1:n, j = 1:m, k = 1:2) g(i,j,k) = iand(i * j + k, 31)
  forall (i = 1:2*n, j = 1:m) h(i,j) = iand(i + 5 * j, 31)
  forall (i = 1:40, j = 1:5, k = 1:3) c(i,j,k,:) = i + 7 * j + 50 * k
  forall (i = 1:8, j = 1:600) p(i,j) = iand(i * j, 63)
  forall (i = 1:120, j = 1:40) s(i,j) = iand(i * j, 63)

  call add(g(:,:,1), g(:,m:1:-1,2))
  call subtract(g(:,m:1:-1,1), g(:,:,2))
  print *, g(2,:,1), sum(g)
  call exchange(h(:n,:), h(n+1:,:))
  print *, h(2,:), h(n+2,:), sum(h)
  call add_cubes(c(:,:4,:,1), c(:,2:,3:1:-1,2))
  print *, c(2,:,:,1), sum(c)
  call weave(p(:4,:), p(5:,:))
  print *, p(:,599), sum(p)
  call relax(s(:60,:), s(61:,40:1:-1))
  print *, s(30,:5), s(90,:5), sum(s)
  call smooth(s(:60,:), s(61:110,:))
  print *, s(30,:5), s(90,:5), sum(s)
contains
  subroutine add(x, y)
    integer :: x(:,:), y(:,:), t
    do t = 1, 3
      x(1,:) = 0
      x = x + y
    end do
  end subroutine

  subroutine subtract(x, y)
    integer :: x(:,:), y(:,:), t
    do t = 1, 3
      y(1,:) = 0
      x = x - y
    end do
  end subroutine

  subroutine exchange(x, y)
    integer :: x(:,:), y(:,:), t
    do t = 1, 5
      x(1,:) = y(3,:)
      x = iand(x + y, 255)
      y(2,:) = x(4,:)
      y = iand(x + 3 * y, 255)
    end do
  end subroutine

  subroutine add_cubes(x, y)
    integer :: x(:,:,:), y(:,:,:), t
    do t = 1, 4
      x(1,1,1) = t
      x = x + y
    end do
  end subroutine

  subroutine weave(x, y)
    integer :: x(:,:), y(:,:), i
    do i = 1, size(x, 2) - 1
      y(1,i) = x(1,i) + x(4,i) + x(1,i+1) + x(4,i+1)
    end do
  end subroutine

  subroutine relax(x, y)
    integer :: x(:,:), y(:,:), t
    do t = 1, 8
      x(2:59,2:39) = iand(y(:58,2:39) + y(3:,2:39) + y(2:59,:38) + y(2:59,3:), 63)
      y(2:59,2:39) = iand(x(2:59,2:39) + y(2:59,2:39), 63)
    end do
  end subroutine

  subroutine smooth(x, narrow)
    integer :: x(:,:), narrow(:,:), t
    do t = 1, 8  ! becomes: tiled in time
      x(2:50,2:39) = iand(x(2:50,:38) + x(2:50,3:) + narrow(2:,2:39), 63)
      narrow(:,2:39) = iand(x(11:,2:39) + narrow(:,2:39), 63)
    end do
  end subroutine
end program
