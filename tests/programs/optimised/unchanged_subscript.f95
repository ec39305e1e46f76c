! A scalar that a loop saves and restores is as good a subscript as any other that does not change.
program unchanged_subscript
  implicit none
  integer :: h(0:255), w(5000), i, t, saved
  h = 1
  w = (/ (mod(i * 37, 256), i = 1, 5000) /)
  t = w(7)
  print *, t
  do i = 1, 5000
    saved = t
    t = t + 1
    t = saved
    if (w(i) > 99) h(t) = iand(h(t) + w(i), 255)
  end do
  print *, h(t), sum(h)
  do i = 1, 5000
    saved = t
    if (w(i) > 99) h(t) = iand(h(t) + t, 255)
    t = w(i)
    t = saved
  end do
  print *, h(t), sum(h)
end program unchanged_subscript
