! remark: it holds a loop that is made of GO TO
program remarks_on_old_loops
  real :: a(100)
  do j = 1, 3  ! becomes: it holds a loop that is made of GO TO
    i = 0; if (j > 1) go to 2
1   a(i + 1) = j
2   i = i + 1
    if (i < 100) go to 1
  end do
  do j = 1, 3  ! becomes: it reads the clock at line 12
    a = a + 1
    t = second()
  end do
  print *, a(100), t >= 0
end program
