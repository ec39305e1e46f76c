! ENTRY, statement functions, alternate returns, assigned GO TO, real DO, jumps into blocks, mismatched arguments.
subroutine accumulate(x)
  save total
  data total /0.0/
  total = total + x
  return
entry report(y, n)
  y = total * n
entry reset
  total = 0
end subroutine

function area(r)
  area = 3 * r * r
  return
entry volume(r, h)
  volume = 3 * r * r * h
  return
entry nsides(r)
  nsides = r
end function

subroutine classify(n, *, *)
  if (n < 0) return 1
  if (n > 0) return 2
end subroutine

subroutine fill(a, n)
  real a(n)
  integer n
  do 10 i = 1, n
10 a(i) = i
end subroutine

character*(*) function greeting(k)
  greeting = 'hello' // achar(48 + k)
end function

program old_features
  complex z(2)
  character*7 greeting
  character*3 front, s*5
  square(x) = x * x
  hypo(x, y) = sqrt(square(x) + square(y)) + offset
  front(s) = s(1:2) // '!'

  offset = 1
  print *, hypo(3.0, 4.0), front('abcde'), greeting(2), '|'
  call accumulate(1.5); call accumulate(2.0); call report(t, 2); call report(u, 2)
  print *, t, u, area(2.0), volume(1.0, 2.0), nsides(4.5)
  do 40 i = -1, 1
    call classify(i, *20, *30)
    print *, 'zero'
    go to 40
20  print *, 'negative'
    go to 40
30  print *, 'positive'
40 continue
  assign 60 to next
50 go to next, (60, 70)
60 assign 70 to next
  print *, 'once'
  go to 50
70 do 80 x = 1, 2, 0.25
80 t = t + x
  print *, t, x, dfloat(3)
  if (t > 0) go to 90
  if (t < -5) then
    print *, 'skipped'
90  print *, 'inside'
  else
    print *, 'skipped too'
  end if
  k = 0
  do 110 i = 1, 3
    if (i == 2) go to 110
    do 110 j = 1, 2
      k = k + 1
110 continue
  print *, k
  call fill(z, 4)
  print *, real(z), aimag(z)
end program
