! Old code gives one variable two names in a procedure.
! flags: --disable inline
! flags: --disable inline --disable cloning
! flags: --disable shapes
! remark: these may overlap in this call of copy: x, y
      program twice
      parameter (n = 700)
      real a(2*n), b(n), g(30,30)
      complex z(n)
      common /work/ w(n), level
      external copy
      call fill(2*n, a)
      call copy(n, a(2), a(1))
      call show(2*n, a)
      call copy(n, a(1), a(2))
      call show(2*n, a)
      do 10 k = n - 1, n + 2
        call fill(2*n, a)
        call copy(n, a, a(k))
        call show(2*n, a)
        call fill(2*n, a)
        call chain(n, a, a(k))
        call show(2*n, a)
   10 continue
      call fill(n, b)
      call add(n, b, a, b)
      call add(n, b, b, b)
      call show(n, b)
      call fill(n, b)
      call shift(n, b(5), b)
      call show(n, b)
      call fill(2*n, a)
      call indire(copy, n, a, a(3))
      call show(2*n, a)
      call fill(2*n, a)
      call whole(n, a, a(4))
      call show(2*n, a)
      call halve(5, n, a, a(2))
      call show(2*n, a)

      call fill(n, w)
      call fromw(n - 1, w(2))
      call show(n, w)
      call fill(n, w)
      call deeper(n - 2, w(3))
      call show(n, w)
      level = 1
      call levels(level, level, b)
      call show(n, b)

      call fill(900, g)
      call stride(30, g(2,1), 30, g(3,1), 30)
      call stride(29, g(2,1), 30, g(2,2), 30)
      call stride(30, g(5,1), 30, g(1,3), 1)
      call stride(30, g(1,7), -1, g(1,7), 1)
      call show(900, g)
      call fill(2*n, a)
      call saxpy(n, 1.0, a, 1, a(2), 1)
      call show(2*n, a)
      call fill(2*n, a)
      call bits(n, a, a(2))
      call show(2*n, a)
      do 20 i = 1, n
   20 z(i) = cmplx(i, 1)
      call turn(n, z, z)
      print *, z(1), z(n)
      end

      subroutine fill(n, x)
      real x(n)
      do 10 i = 1, n
   10 x(i) = mod(i * 7, 13) + 1
      end

      subroutine show(n, x)
      real x(n)
      k = 0
      do 10 i = 1, n
   10 k = k + int(x(i)) * mod(i, 11)
      print *, x(1), x(2), x(n), k
      end

      subroutine copy(n, x, y)
      real x(*), y(*)
      do 10 i = 1, n
   10 y(i) = x(i)
      end

      subroutine chain(n, x, y)
      real x(1), y(1)
      call copy(n, x, y)
      call add(n, x, x, y)
      end

      subroutine indire(f, n, x, y)
      real x(*), y(*)
      external f
      call f(n, x, y)
      end

      subroutine add(n, x, y, z)
      real x(n), y(n), z(n)
      do 10 i = 1, n
   10 z(i) = x(i) + y(i)
      do 20 i = 1, n
   20 z(i) = z(i) + x(i)
      end

      subroutine shift(n, s, x)
      real x(n)
      do 10 i = 1, n
   10 x(i) = x(i) + s
      end

      subroutine whole(n, x, y)
      real x(n), y(n)
      y = x
      end

      recursive subroutine halve(k, n, x, y)
      real x(*), y(*)
      if (k .gt. 1) call halve(k - 1, n / 2, x, y)
      do 10 i = 1, n
   10 y(i) = x(i) + 1
      end

      subroutine fromw(n, y)
      real y(n)
      common /work/ w(700), level
      do 10 i = 1, n
   10 y(i) = w(i) + 1
      end

      subroutine deeper(n, y)
      real y(*)
      call fromw(n, y)
      call fromw(n - 1, y(2))
      end

      subroutine levels(k, m, x)
      real x(700)
      common /work/ w(700), level
      k = 3
      m = 4
      level = level + k
      do 10 i = 1, 700
   10 x(i) = k * i + m
      end

      subroutine stride(n, x, incx, y, incy)
      real x(*), y(*)
      if (incx .eq. 1 .and. incy .eq. 1) goto 20
      ix = 1
      iy = 1
      if (incx .lt. 0) ix = (1 - n) * incx + 1
      do 10 i = 1, n
        y(iy) = y(iy) + x(ix)
        ix = ix + incx
   10 iy = iy + incy
      return
   20 do 30 i = 1, n
   30 y(i) = y(i) + x(i)
      end

      subroutine bits(n, k, y)
      integer k(n)
      real y(n)
      do 10 i = 1, n
   10 y(i) = mod(k(i) / 65536, 97)
      end

      subroutine turn(n, a, c)
      complex a(n), c(n)
      do 10 i = 1, n
   10 c(i) = cmplx(-aimag(a(i)), real(a(i)))
      end
