// The expected texts and codes are gfortran 12's. tests/programs/io compares many more with it directly.

#include <gtest/gtest.h>

#include <limits>
#include <sstream>

#include <variant>
#include "imagine_sim/host/io/input_output.h"
#include "imagine_sim/run_error.h"
#include "tests/imagine_sim/host/rig/rig.h"

namespace sf95c::sim::io {
namespace {

using Format = std::optional<std::string_view>;
constexpr Format list = std::nullopt;

template <class T>
Item item(T& value) {
  if constexpr (std::is_same_v<T, std::string>) {
    return {Category::character, value};
  } else {
    return {std::is_floating_point_v<T> ? Category::real
            : std::is_same_v<T, bool>   ? Category::logical
                                        : Category::integer,
            {reinterpret_cast<char*>(&value), sizeof value}};
  }
}

struct Terminal {
  explicit Terminal(const std::string& given = "") : input(given) {}

  template <class... Items>
  int statement(Direction direction, const std::variant<int, std::span<char>>& file, Format format,
                Items&... items) {
    InputOutput::Pending& pending = io.begin(direction == Direction::read ? "read" : "write");
    if (const int* unit = std::get_if<int>(&file)) pending.specifiers.numbers["unit"] = *unit;
    if (const auto* text = std::get_if<std::span<char>>(&file)) pending.internal_file = *text;
    pending.format = format;
    pending.catches_errors = pending.catches_end_of_file = catches;
    if (!advances) pending.specifiers.texts["advance"] = "no";
    (io.transfer(direction, item(items)), ...);
    return io.end();
  }
  template <class... Items>
  int write(Format format, Items... items) {
    return statement(Direction::write, 6, format, items...);
  }
  template <class... Items>
  int read(Format format, Items&... items) {
    return statement(Direction::read, 5, format, items...);
  }

  std::istringstream input;
  std::ostringstream output;
  Environment environment;
  InputOutput io{{input, output, output}, environment};
  bool catches = true;
  bool advances = true;
};

template <class... Items>
std::string written(Format format, Items... items) {
  Terminal terminal;
  EXPECT_EQ(terminal.write(format, items...), 0);
  return terminal.output.str();
}

/// IOSTAT and three integers, which are 9 at first.
std::array<int, 4> read_three(const std::string& input, Format format = list) {
  std::array values = {0, 9, 9, 9};
  values[0] = Terminal(input).read(format, values[1], values[2], values[3]);
  return values;
}

TEST(Output, RoundsTheExactValueAndTiesToEven) {
  EXPECT_EQ(written("(4F5.2)", 0.125, 0.375, 1.005, -0.001), " 0.12 0.38 1.00-0.00\n");
  EXPECT_EQ(written("(F0.12,ES10.2,EN11.2)", 0.1F, 9.996, 999.996), ".100000001490  1.00E+01   1.00E+03\n");
  EXPECT_EQ(written("(RZ,G12.3,RU,G13.4)", -0.9999995F, -999.9), "  -0.999       -999.8    \n");
}

TEST(Output, FillsWithStarsWhatDoesNotFit) {
  EXPECT_EQ(written("(I2,1X,F4.2,1X,F3.2,1X,E9.2E1)", -10, 9.999, 0.5, 1e10), "** **** .50 *********\n");
  const float infinity = std::numeric_limits<float>::infinity();
  EXPECT_EQ(written("(F2.0,F5.0,F10.0,F5.0)", infinity, -infinity, -infinity, infinity - infinity),
            "** -Inf -Infinity  NaN\n");
}

TEST(Output, RevertsToTheLastGroupAndKeepsTheScale) {
  EXPECT_EQ(written("(I1,2(I2,:,','))", 1, 2, 3, 4), "1 2, 3,\n 4\n");
  EXPECT_EQ(written("(1P,E10.2,(F6.1))", 2.0, 2.0, 2.0), "  2.00E+00  20.0\n  20.0\n");
}

TEST(Output, ListsEachKindInItsOwnWidth) {
  EXPECT_EQ(written(list, std::int8_t{1}, 2, true, std::string("a"), std::string("b"), 1.5F, 1e100),
            "    1           2 T ab   1.50000000       1.0000000000000000E+100\n");
}

TEST(Output, GoesOnInTheRecordThatDidNotAdvance) {
  Terminal terminal;
  terminal.advances = false;
  terminal.write("(I1,2X)", 1);
  EXPECT_EQ(terminal.output.str(), "1  ");
  terminal.write("(I4,T2,I1)", 2345, 0);
  terminal.advances = true;
  terminal.write("(I1)", 9);
  EXPECT_EQ(terminal.output.str(), "1  2095\n");
}

TEST(Input, TakesRepeatsNullsAndSlashes) {
  EXPECT_EQ(read_three("2*4\n\n 5 6\n"), (std::array{0, 4, 4, 5}));
  EXPECT_EQ(read_three("1,,3\n"), (std::array{0, 1, 9, 3}));
  EXPECT_EQ(read_three("2* 3\n"), (std::array{0, 9, 9, 3}));
  EXPECT_EQ(read_three("1 / 2\n"), (std::array{0, 1, 9, 9}));
}

TEST(Input, ReadsAFileAsItIsReallySaved) {
  for (const char* text : {"1  2\n3\n", "1  2\r\n3\r\n", "1  2\n3",
                           "\xEF\xBB\xBF"
                           "1  2\n3\n"}) {
    EXPECT_EQ(read_three(text), (std::array{0, 1, 2, 3})) << text;
    EXPECT_EQ(read_three(text, "(2I3)"), (std::array{0, 1, 2, 3})) << text;
  }
  EXPECT_EQ(read_three("1\t2\t3\n"), (std::array{0, 1, 2, 3}));
}

TEST(Status, IsGfortransCode) {
  EXPECT_EQ(read_three("1 2\n")[0], -1);
  EXPECT_EQ(read_three("1 2.5 3\n")[0], 5010);
  EXPECT_EQ(read_three("9999999999\n", "(I10)")[0], 5011);
  EXPECT_EQ(Terminal().write("(I3)", 1.5), 5006);

  Terminal terminal("ab\n");
  terminal.advances = false;
  std::string text = "????";
  for (const int status : {-2, -1, 5001}) EXPECT_EQ(terminal.read("(A)", text), status);
  EXPECT_EQ(text, "ab  ");

  int wide = 12345;
  EXPECT_EQ(Terminal().statement(Direction::write, std::span<char>(text), "(I0)", wide), -2);
}

TEST(Status, ThatIsNotCaughtFailsTheRunWithItsCause) {
  const auto fault = [](Direction direction, int unit, Format format, const std::string& input = "") {
    Terminal terminal(input);
    terminal.catches = false;
    int value = 0;
    try {
      terminal.statement(direction, unit, format, value);
    } catch (const RunError& error) {
      return std::string(error.what());
    }
    return std::string();
  };
  EXPECT_SAYS(fault(Direction::read, 5, list, "\nten\n"),
              "'ten' in line 2 of standard input is not a valid INTEGER");
  EXPECT_SAYS(fault(Direction::read, 5, list), "end of file");
  EXPECT_SAYS(fault(Direction::write, 5, list), "standard input is not open for writing");
  EXPECT_SAYS(fault(Direction::write, 6, "(F5.1)"), "item 1 is INTEGER, but the format (F5.1) has F5.1");
  EXPECT_SAYS(fault(Direction::write, 6, "('a')"), "has no descriptor for item 1");
  EXPECT_SAYS(fault(Direction::write, 6, "(I3,Y)"), "expected here\n(I3,Y)\n    ^");
}

}  // namespace
}  // namespace sf95c::sim::io
