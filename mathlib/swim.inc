  ! The shallow-water equations on a doubly periodic staggered grid, by Sadourny's enstrophy-conserving scheme
  ! (1975): one forward step, and then leapfrog steps with a Robert-Asselin filter.
  ! u(i,j) lies between p(i-1,j) and p(i,j), and v(i,j) between p(i,j-1) and p(i,j).
  subroutine mathlib_swim(u, v, p, steps, dt, dx, dy)
    real(wp), intent(inout) :: u(:,:), v(:,:), p(:,:)
    integer, intent(in) :: steps
    real(wp), intent(in) :: dt, dx, dy
    real(wp), parameter :: damping = 0.001_wp
    real(wp), dimension(0:size(p,1)+1,0:size(p,2)+1) :: u_now, v_now, p_now, flux_x, flux_y, vorticity, head
    real(wp), dimension(size(p,1),size(p,2)) :: u_old, v_old, p_old, u_new, v_new, p_new
    real(wp) :: span, eighth, slope_x, slope_y, scale, aspect
    integer :: m, n, i, j, step

    m = size(p,1)
    n = size(p,2)
    if (size(u,1) /= m .or. size(u,2) /= n .or. size(v,1) /= m .or. size(v,2) /= n) then
      write (0, '(6(a,i0))') 'swim: u, v and p must have one shape, but they are ', &
        size(u,1), ' x ', size(u,2), ', ', size(v,1), ' x ', size(v,2), ' and ', m, ' x ', n
      stop 1
    end if
    if (m == 0 .or. n == 0) return

    u_now(1:m,1:n) = u
    v_now(1:m,1:n) = v
    p_now(1:m,1:n) = p
    u_old = u
    v_old = v
    p_old = p
    scale = 4 / dx
    aspect = dx / dy

    do step = 1, steps
      span = merge(dt, 2 * dt, step == 1)
      eighth = span / 8
      slope_x = span / dx
      slope_y = span / dy
      call wrap(u_now)
      call wrap(v_now)
      call wrap(p_now)

      do j = 0, n
        do i = 0, m
          flux_x(i+1,j) = 0.5_wp * (p_now(i+1,j) + p_now(i,j)) * u_now(i+1,j)
          flux_y(i,j+1) = 0.5_wp * (p_now(i,j+1) + p_now(i,j)) * v_now(i,j+1)
          vorticity(i+1,j+1) = scale * ((v_now(i+1,j+1) - v_now(i,j+1)) - aspect * (u_now(i+1,j+1) - u_now(i+1,j))) &
                               / (p_now(i,j) + p_now(i+1,j) + p_now(i+1,j+1) + p_now(i,j+1))
          head(i,j) = p_now(i,j) + 0.25_wp * (u_now(i+1,j)**2 + u_now(i,j)**2 + v_now(i,j+1)**2 + v_now(i,j)**2)
        end do
      end do

      do j = 1, n
        do i = 1, m
          u_new(i,j) = u_old(i,j) + eighth * (vorticity(i,j+1) + vorticity(i,j)) &
                       * (flux_y(i,j+1) + flux_y(i-1,j+1) + flux_y(i-1,j) + flux_y(i,j)) &
                       - slope_x * (head(i,j) - head(i-1,j))
          v_new(i,j) = v_old(i,j) - eighth * (vorticity(i+1,j) + vorticity(i,j)) &
                       * (flux_x(i+1,j) + flux_x(i,j) + flux_x(i,j-1) + flux_x(i+1,j-1)) &
                       - slope_y * (head(i,j) - head(i,j-1))
          p_new(i,j) = p_old(i,j) - slope_x * (flux_x(i+1,j) - flux_x(i,j)) - slope_y * (flux_y(i,j+1) - flux_y(i,j))
        end do
      end do

      u_old = u_now(1:m,1:n) + damping * (u_new - 2 * u_now(1:m,1:n) + u_old)
      v_old = v_now(1:m,1:n) + damping * (v_new - 2 * v_now(1:m,1:n) + v_old)
      p_old = p_now(1:m,1:n) + damping * (p_new - 2 * p_now(1:m,1:n) + p_old)
      u_now(1:m,1:n) = u_new
      v_now(1:m,1:n) = v_new
      p_now(1:m,1:n) = p_new
    end do

    u = u_now(1:m,1:n)
    v = v_now(1:m,1:n)
    p = p_now(1:m,1:n)
  end subroutine mathlib_swim

  ! Fills the outermost points from the opposite side.
  subroutine wrap(field)
    real(wp), intent(inout) :: field(0:,0:)
    integer :: m, n

    m = size(field,1) - 2
    n = size(field,2) - 2
    field(0,1:n) = field(m,1:n)
    field(m+1,1:n) = field(1,1:n)
    field(:,0) = field(:,n)
    field(:,n+1) = field(:,1)
  end subroutine wrap
