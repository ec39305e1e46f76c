c     Old code writes x(1) for x(*), also as the last dimension.
      program old
      real a(3000), b(50,60)
      do 10 i = 1, 3000
   10 a(i) = mod(i, 7)
      call copy(a, b, 50, 60)
      call twice(b, 3000)
      print *, b(1,1), b(50,60), total(b, 3000)
      end
      subroutine copy(x, y, m, n)
      real x(1), y(m,1)
      do 10 j = 1, n
      do 10 i = 1, m
   10 y(i,j) = x(i + m*(j-1))
      end
      subroutine twice(x, n)
      dimension x(1)
      do 10 i = 1, n
   10 x(i) = 2 * x(i)
      end
      function total(x, n)
      real x(1)
      total = 0
      do 10 i = 1, n
   10 total = total + x(i)
      end
