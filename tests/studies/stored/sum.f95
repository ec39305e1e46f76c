real :: a(1000)
a = 2
print *, sum(a * a)
end
