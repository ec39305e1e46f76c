! Counts the distinct visitors of each page in a log, as two rounds of MapReduce without locks.
program page_views
  use mathlib
  implicit none
  integer, parameter :: visits = 8000, pages = 500, visitors = 1024, most_views = 4
  integer :: visit(visits), length(visits), i, views, pairs, seen, wanted(3), places(3)
  integer, dimension(most_views * visits) :: owner, click, key, ones, pair, page, counts

  ! The log: each visit is by one visitor, who views up to four pages.
  do i = 1, visits
    visit(i) = i
    length(i) = mod(i * 7 + i / 11, most_views + 1)
  end do

  ! Map: a visit emits a (page, visitor) key for each of its views.
  call expand(visit, length, owner, views, ranks=click)
  do i = 1, views
    key(i) = mod(mod(owner(i) * click(i), 211)**2, pages) * visitors + mod(owner(i) * 13, visitors)
  end do
  ones = 1

  ! Reduce: equal keys become one.
  call sort(key(:views))
  call reduce_by_key(key(:views), ones(:views), pair, counts, pairs)

  ! The second round maps a key to its page. That keeps the order, so it needs no sort.
  key(:pairs) = pair(:pairs) / visitors
  call reduce_by_key(key(:pairs), ones(:pairs), page, counts, seen)

  print '(i0,a,i0,a,i0,a)', views, ' views of ', seen, ' pages, ', pairs, ' without repeats'
  wanted = (/ 0, 100, 400 /)
  call search(page(:seen), wanted, places)
  print '(a,i4,a,i5,a)', ('page', page(places(i)), ' had', counts(places(i)), ' visitors', i = 1, 3)
end program page_views
