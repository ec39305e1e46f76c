// Subscripts are tested where only an address is taken: in texts, arguments and the targets of pointers.

#include <gtest/gtest.h>

#include "imagine_sim/run_error.h"
#include "tests/outcome.h"

namespace sf95c {
namespace {

/// The statements stand on line 7, where n is 4. Recursion keeps the procedures from being inlined.
std::string ending_of(const std::string& statements) {
  const std::string source =
      "type tag; integer id; character(2) name; end type\n"
      "character(2) :: names(3) = 'ab'\n"
      "type(tag) :: tags(3) = tag(1, 'cd')\n"
      "real, target :: a(3) = 1, b(3,3) = 2; real, pointer :: p(:), q\n"
      "complex :: z(3) = 0\n"
      "read *, n; n = n / 50\n" +
      statements +
      "\ncontains\n"
      "recursive subroutine one(x); if (x < 0) call one(-x); end subroutine\n"
      "recursive subroutine pair(x); complex x; if (x%re < 0) call pair(-x); end subroutine\n"
      "recursive subroutine some(x, m); real x(m); if (m < 0) call some(x, -m); end subroutine\n"
      "recursive subroutine shaped(x); real x(:); if (any(x < 0)) call shaped(-x); end subroutine\n"
      "end\n";
  try {
    const Outcome outcome = outcome_of(source);
    return outcome.says("error") ? outcome.messages : "ends";
  } catch (const sim::RunError& error) {
    const std::string message = error.what();
    return std::to_string(error.place.line) + ": " + message.substr(0, message.find('\n'));
  }
}

std::string out_of_bounds(const std::string& subscript, int value) {
  return "7: subscript " + subscript + " is out of bounds: it is " + std::to_string(value) +
         ", and the bounds are 1:3";
}

TEST(Addresses, OfTextsOutOfBoundsEndTheRun) {
  for (const char* statement :
       {"print *, names(n)", "names(n) = 'x'", "if (names(n) == 'x') stop", "print *, len_trim(names(n))",
        "print *, ichar(names(n)(1:1))", "write (names(n), '(i2)') 1", "names(2:n) = 'x'"}) {
    EXPECT_EQ(ending_of(statement), out_of_bounds("1 of names", 4)) << statement;
  }
  EXPECT_EQ(ending_of("print *, tags(n-4)%name"), out_of_bounds("1 of tags", 0));
}

TEST(Addresses, OfArgumentsOutOfBoundsEndTheRun) {
  EXPECT_EQ(ending_of("call one(a(n))"), out_of_bounds("1 of a", 4));
  EXPECT_EQ(ending_of("call pair(z(n))"), out_of_bounds("1 of z", 4));
  EXPECT_EQ(ending_of("call some(a(2:n), n-1)"), out_of_bounds("1 of a", 4));
  EXPECT_EQ(ending_of("call shaped(a(n-4:2))"), out_of_bounds("1 of a", 0));
  EXPECT_EQ(ending_of("call shaped(b(:,n))"), out_of_bounds("2 of b", 4));
}

TEST(Addresses, OfTargetsOutOfBoundsEndTheRun) {
  EXPECT_EQ(ending_of("p => a(2:n)"), out_of_bounds("1 of a", 4));
  EXPECT_EQ(ending_of("q => b(1,n)"), out_of_bounds("2 of b", 4));
}

TEST(Addresses, ThatReachNoElementMayLieOutside) {
  for (const char* statement :
       {"call some(a(n), 0)", "call shaped(a(n:3))", "call shaped(a(1:n:2))", "p => b(n:3,n)",
        "print *, names(n:3), len(names(n))", "if (n < 4 .and. names(n) == 'x') stop"}) {
    EXPECT_EQ(ending_of(statement), "ends") << statement;
  }
}

}  // namespace
}  // namespace sf95c
