C     Doubles that start at an odd word of a work array cannot be
C     streams, and stay on the host.
! flags: --machine ft64 --check
! flags: --machine ft64 --direct
      REAL W(2000)
      DOUBLE PRECISION D(300)
      COMMON W
      EQUIVALENCE (W(2), D)
      DO 1 I = 1, 300
    1 D(I) = I / 3D0
      CALL TWICE(D, 300)
      CALL FILL(W(702), 300)
      CALL FILL(W(1401), 300)
      PRINT *, D(300)
      END
      SUBROUTINE FILL(D, N)
      DOUBLE PRECISION D(N)
      DO 1 I = 1, N
    1 D(I) = I / 7D0
      CALL TWICE(D, N)
      PRINT *, D(N)
      END
      SUBROUTINE TWICE(D, N)
      DOUBLE PRECISION D(N)
      DO 1 I = 1, N
    1 D(I) = 2 * D(I)
      END
