! Parts of one array that do not overlap still stream, and fuse.
! expect: flops.host < 200
      program parts
      parameter (n = 400)
      real w(3*n), a(n,n/4)
      integer sizes(2)
      w = 1
      a = 2
      sizes(1) = n
      sizes(2) = n / 4
      call add(n, w(1), w(n+1), w(2*n+1))
      call add(n, w, w, w(n+1))
      call hidden(sizes, w(1), w(n+1))
      do 10 j = 2, 4
        call saxpy(n - j, 0.5, a(j,1), 1, a(j,j), 1)
   10 call saxpy(n / 4, 0.5, a(1,1), n, a(j,1), n)
      call sgemm('N', 'N', 40, 40, 8, -1.0, a(9,1), n, a(1,9), n, 1.0,
     &           a(9,9), n)
      print *, sum(w), sum(a)
      end

      subroutine add(n, x, y, z)
      real x(*), y(*), z(*)
      do 10 i = 1, n
   10 z(i) = x(i) + y(i)
      do 20 i = 1, n  ! becomes: is fused with the one at line
   20 z(i) = z(i) * x(i)
      end

! Only the loop itself can tell how far it goes.
      subroutine hidden(sizes, x, y)
      integer sizes(2)
      real x(*), y(*)
      do 10 i = 1, sizes(1)
   10 y(i) = y(i) + x(i)
      end
