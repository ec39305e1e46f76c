    integer, parameter :: m = 21, n = m * m
    real(wp) :: v(m), big, small, edge
    complex(wp) :: z(n), w(n), powers(6)
    character(*), parameter :: form = '(a, /, (4es11.2e3))'
    integer :: i, j

    big = huge(big)
    small = tiny(big)
    edge = log(big)
    v(:10) = [0.0_wp, small / 1024, small, 0.75_wp, 2.0_wp, edge + 0.5_wp, 1.7_wp * edge, 4 * edge, 0.9_wp * big, big]
    v(10) = 2 * v(10)
    v(11:20) = -v(:10)
    v(21) = abs(v(10) - v(10))
    z = [((cmplx(v(i), v(j), wp), i = 1, m), j = 1, m)]
    powers = [(2.5, 0.0), (0.0, 0.0), (2.0, 1.0), (2.0, -1.0), (-1.0, 0.0), (0.5, 0.0)]

    w = sqrt(z)
    print form, 'sqrt', w
    w = exp(z)
    print form, 'exp', w
    w = abs(z)
    print form, 'abs', real(w)
    print form, 'log', log(z)
    print form, 'sin', sin(z)
    print form, 'cos', cos(z)
    print form, 'sinh', sinh(z)
    print form, 'cosh', cosh(z)
    w = z(4 * m + 4) / z
    print form, 'inverse', w
    w = z / z(n:1:-1)
    print form, 'quotient', w
    w = z * z(n:1:-1)
    print form, 'product', w
    w = z**(-2)
    print form, 'whole power', w
    w = z**3
    print form, 'whole power', w
    w = z**2.5_wp
    print form, 'real power', w
    do i = 1, size(powers)
      print form, 'power', z**powers(i)
    end do
