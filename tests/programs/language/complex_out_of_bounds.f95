! The message counts subscripts as the source does, without the dimension of the parts.
! fails: subscript 1 of z is out of bounds: it is 5, and the bounds are 1:4
complex :: z(4, 2)
z(5 + command_argument_count(), 1) = 0
end
