C     Columns, continuation marks, tabs, blanks that mean nothing, Hollerith constants and INCLUDE.
      PRO GRAM FIXED                                                    FIX00010
      IMPLICIT DOUBLE PRECISION (D), REAL*8 (E)
      INCLUDE 'fixed_form.inc'
      REAL FUNCTIONS(N), DO 10 E1
      REAL*8 D1, H1
      INTEGER*4 WORDS(2), CALLS
      CHARACTER*70 LONG, SHORT*3
      LOGICAL IF
      INTEGER BYTES(2), PUREST
      REAL REALS
      DATA WORDS /4HAB D, 4HE'!;/, CALLS /1 000/
*     A comment between a line and its continuation
      LONG = 'padded to the end
c     of the line
     1|' // "it's" ! and one after
      DO 10 E1 = 1.5
      DO 10 I = 1, N
   10 FUNCTIONS(I) = I * DO10E1
     0D1 = 1. 2 5 D 0 +
     !  2
	H1 = D1
	1 * 2; K = 0
20	K = K + 1
      IF (K .L T. 3) GO T
     *O 2 0
      IF = .TRUE.
      DOWHILE(K.LT.5)
        IF (IF) THEN
          K = K + 1
        E L S E IF (K.EQ.1.AND.IF) THEN
          STOP 1
        ENDIF
      END DO
      ASSIGN 30 TO LABEL
      PRINT LABEL, WORDS, CALLS
   30 FORMAT (1X9H'(hello)!, 2A4/1H0I 5)
      PRINT *, LONG, FUNCTIONS, D1, H1, K, TWICE(2.0)
      BYTES(2) = 3.5
      REALS = 2.5
      PRINT *, BYTES(2), REALS
      CALL SHOW(5Hfives, *40)
      PRINT *, 'not reached'
   40 E N D
      RECURSIVE REAL*4 FUNCTIONTWICE(X)
      TWICE = 2 * X
      END FUNCTION TWICE
      SUBROUTINESHOW(TEXT, *)
      INTEGER*1 TEXT(5)
      PRINT '(5A1)', TEXT
      RETURN1
      END
