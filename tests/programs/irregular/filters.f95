! Loops that keep some of their elements.
! flags: --check
! flags: --disable conditional-streams
! flags: --strip-size 40 --set clusters.count=4
program filters
  implicit none
  integer, parameter :: n = 3001
  integer :: a(n), kept(n), dropped(n), i, k, m
  real :: x(n), y(n)

  do i = 1, n
    a(i) = mod(i * 37, 101)
    x(i) = 0.25 * mod(i, 19)
  end do
  kept = 0
  dropped = 0
  y = -1

  k = 0
  do i = 1, n  ! becomes: kept(k) packed by a conditional stream
    if (a(i) > 60) then
      k = k + 1
      kept(k) = i
      y(k) = x(i)
    end if
  end do
  call show(k, kept)
  print *, y(k), y(k+1)

  k = 0
  m = n + 1
  do i = 1, n  ! becomes: runs on the clusters
    if (btest(a(i), 0)) then
      k = k + 1
      kept(k) = a(i)
    else
      m = m - 1
      kept(m) = a(i)
    end if
  end do
  call show(m, kept)

  ! None passes, and then all do.
  do m = 200, -200, -400
    k = 0
    do i = 1, n
      if (a(i) > m) then
        k = k + 1
        dropped(k) = a(i) + m
      end if
    end do
    call show(k, dropped)
  end do

  k = count(x > 2)
  kept(:k) = pack(a, x > 2)  ! becomes: conditional stream
  call show(k, kept)
  dropped = unpack(kept, x > 2, -a)  ! becomes: where its condition holds
  call show(0, dropped)

  k = 0
  do i = 1, n  ! becomes: runs on the clusters
    if (a(i) /= 7) then
      k = k + 1
      a(k) = a(i)
    end if
  end do
  call show(k, a)

contains

  subroutine show(number, values)
    integer, intent(in) :: number, values(n)
    print *, number, sum(ieor(values, (/ (iand(i, 255), i = 1, n) /)))
  end subroutine show
end program filters
