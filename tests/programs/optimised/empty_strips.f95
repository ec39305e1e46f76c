! The time model prices a nest with an axis whose strips have no length.
! flags: --set host.cycles_per_instruction=4 --set host.cycles_per_access=30 --strip-strategy long-stream --strict-fp --machine ft64 --strip-size 16 --set memory.address_generators=1 --set memory.preset=hbm2 --set memory.row_policy=closed --set microcontroller.registers=3 --set latency.logic=3 --set latency.compare=1 --set latency.float_add=6 --set srf.size=8KiB --set srf.block_words=32
module elimination
contains
subroutine eliminate(n, a, v, l, f)
implicit none
integer :: n
integer :: a(1:, 1:)
integer :: v(1:)
integer :: l
integer :: f
integer :: k
integer :: i
k = 1
i = 1
do k = 1, n
l = k
do i = k+1, n
f = a(l, i)
a(1:n, i) = iand(a(1:n, i) - f * a(1:n, k), 255)
v(i) = iand(v(i) - f * v(k), 255)
end do
end do
end subroutine
end module
program empty_strips
use elimination
implicit none
integer :: n
integer :: l
integer :: j
integer, allocatable :: a(:, :)
integer :: f
integer :: step
integer, allocatable :: v(:)
integer :: i
integer :: k
integer, pointer :: v_at0(:)
target :: v
read *, n
l = 1
j = 1
allocate (a(1:n, 1:n))
read *, a
read *, f
read *, step
allocate (v(1:n))
read *, v
i = 1
k = 1
v_at0(1:) => v
do step = 1, 2
call eliminate(n, a, v_at0, l, f)
call add_first_row(n, a, j, l)
end do
print *, a
print *, v
contains
subroutine add_first_row(n, a, j, l)
implicit none
integer :: n
integer :: a(1:, 1:)
integer, target :: j
integer :: l
l = n
do k = 1, n
do j = 1, n
do i = 1, n
f = a(1, j)
a(k, j) = iand(a(k, j) + f + i, 255)
end do
end do
end do
end subroutine
end program
