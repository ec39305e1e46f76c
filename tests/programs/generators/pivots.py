"""Eliminations and triangular solves on bytes, large enough to run in blocks."""

from generators.dice import Dice


class Pivots(Dice):
    def program(self) -> str:
        size = self.small(100, 120)
        ahead, pivots = self.random.choice([("k+1, n", "1, n"), ("1, k-1", "n, 1, -1")])
        rows = f"""do j = {ahead}
f = a(k, j)
do i = {ahead}
a(i, j) = iand(a(i, j) - f * a(i, k), 255)
end do
end do"""
        return f"""integer, parameter :: n = {size}
integer :: a(n, n), b(n), f
a = reshape([(mod(i * {self.small(3, 99)}, 251), i = 1, n * n)], [n, n])
b = a(:, 1)
do k = {pivots}
{rows}
end do
do k = {pivots}
do i = {ahead}
b(i) = iand(b(i) - b(k) * a(i, k), 255)
end do
end do
print *, sum(a), sum(b), a(n/2, 1:n:9)
end
"""
