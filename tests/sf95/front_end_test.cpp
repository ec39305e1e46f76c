// What the front end refuses, and what it makes of files as people save them. What valid programs compute is
// tested against gfortran, in tests/programs.

#include "sf95/front_end.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <regex>

#include "core/ir/print.h"

namespace sf95c::sf95 {
namespace {

/// The lowered program, or the messages.
std::string translated(std::vector<ir::SourceFile> files) {
  ir::Diagnostics diagnostics;
  const std::optional<ir::Program> program = translate(files, diagnostics);
  EXPECT_NE(program.has_value(), diagnostics.has_errors());
  if (program) return ir::to_string(*program);
  std::string messages;
  for (const ir::Diagnostic& each : diagnostics.sorted()) messages += ir::render(each, files);
  return messages;
}

std::string translated(std::string text) {
  return translated({{"a.f95", std::move(text)}});
}

struct Mistake {
  std::string_view source;
  std::string_view message;  ///< The start of the only one, from its line number.
};

void expect_refused(std::initializer_list<Mistake> mistakes) {
  for (const auto& [source, message] : mistakes) {
    const std::string said = translated(std::string(source) + "\nend\n");
    EXPECT_TRUE(said.starts_with(fmt::format("a.f95:{}", message))) << source << "\n" << said;
    EXPECT_EQ(said.find("\na.f95:"), std::string::npos) << source << "\n" << said;
  }
}

TEST(Errors, SeveralComeInOneRunEachWithItsLineAndCaret) {
  EXPECT_EQ(translated("implicit none\nreal :: a(3)\na(1) = b\na(2) = 1 +\na(1, 2) = 0\nend\n"),
            R"(a.f95:3:8: error: 'b' has no type
    3 | a(1) = b
      |        ^
  IMPLICIT NONE holds here: declare it, or check its spelling
a.f95:4:11: error: the statement ends too soon
    4 | a(2) = 1 +
      |           ^
  expected an expression
a.f95:5:1: error: 'a' has rank 1, so it takes that many subscripts, not 2
    5 | a(1, 2) = 0
      | ^~~~~~~
)");
}

TEST(Errors, OfCharactersAndSyntax) {
  expect_refused({
      {"x = (1 + 2", "1:5: error: this '(' is not closed"},
      {"x = 1 + 2)", "1:10: error: this ')' closes nothing"},
      {"x = 1 2", "1:7: error: unexpected '2'"},
      {"print *, 'open", "1:10: error: this character constant has no end"},
      {"x = 1 \xe2\x80\x93 2", "1:7: error: this character is not plain ASCII"},
      {"x = 1 & + 2", "1:7: error: this '&' continues nothing"},
      {"prnt *, 1", "1:1: error: this is neither an assignment nor any other statement"},
      {"if (i = 1) stop", "1:7: error: unexpected '='"},
      {"i = 2147483648", "1:5: error: this number is too large for INTEGER"},
  });
}

TEST(Errors, OfNesting) {
  expect_refused({
      {"do i = 1, 2\nend if", "2:1: error: this END does not fit what is open"},
      {"do i = 1, 2", "2:1: error: this END does not fit what is open"},
      {"else", "1:1: error: this branch is in no IF construct"},
      {"exit", "1:1: error: this is not inside a DO loop"},
      {"x = 1\nreal y", "2:1: error: this declaration comes after an executable statement"},
      {"go to 5\n6 x = 1", "1:7: error: no statement that can be jumped to has the label 5"},
      {"end\nx = 1", "2:1: error: this starts a second main program"},
  });
}

TEST(Errors, OfDeclarations) {
  expect_refused({
      {"real x\ninteger X", "2:9: error: 'x' already has a type"},
      {"real(3) x", "1:1: error: there is no REAL(kind=3)"},
      {"real a(n)", "1:8: error: the size of 'a' must be constant here"},
      {"real a(:)", "1:6: error: 'a' has no bounds, and is not a dummy argument"},
      {"integer, parameter :: n = 1 / 0", "1:27: error: this divides by zero"},
      {"integer, parameter :: n = n + 1", "1:27: error: this must be a constant"},
      {"real a(size(a))", "1:6: error: the declaration of 'a' depends on itself"},
      {"use absent\nx = from_there(1)", "1:5: error: there is no module 'absent'"},
      {"real a(2)\ndata a / 1.0 /", "2:6: error: the values run out"},
  });
}

TEST(Errors, OfTypesAndShapes) {
  expect_refused({
      {"x = .true.", "1:5: error: this is LOGICAL, which cannot become REAL"},
      {"if (i) stop", "1:5: error: a condition must be LOGICAL, and this is INTEGER"},
      {"real a(2), b(3)\na = b", "2:5: error: this has 3 elements in dimension 1"},
      {"real a(2)\nx = a", "2:5: error: an array cannot be assigned to a scalar"},
      {"real a(2)\nx = a(.true.)", "2:7: error: a subscript must be INTEGER"},
      {"do i = 1, 2\ni = 3\nend do", "2:1: error: 'i' counts a DO loop"},
      {"parameter (n = 1)\nn = 2", "2:1: error: this must be a variable"},
      {"real a(2)\nx = sum(a, 2)", "2:12: error: DIM must be from 1 to 1"},
      {"x = atan2(1.0)", "1:5: error: 'atan2' needs its argument 'x'"},
  });
}

TEST(Errors, OfCallsEvenWithoutAnInterface) {
  expect_refused({
      {"call s(1)\ncontains\nsubroutine s(x)\nend subroutine",
       "1:8: error: this is INTEGER, and 'x' of s is REAL"},
      {"call s\nend\nsubroutine s(x)", "1:6: error: this call gives nothing for 'x'"},
      {"call s(x, y)\nend\nsubroutine s(x)", "1:11: error: s has no such argument"},
      {"x = s()\nend\nsubroutine s", "1:5: error: 's' is a subroutine, not a function"},
      {"call t", "1:6: error: there is no subroutine 't'"},
      {"end\nsubroutine s(n)\nintent(in) n\nn = 1", "4:1: error: 'n' has INTENT(IN)"},
  });
}

TEST(Errors, OfTypesPointersAndSharedStorage) {
  expect_refused({
      {"type(t) x", "1:6: error: there is no type 't'"},
      {"type t\nreal a\nend type\ntype(t) x\nx%b = 1", "5:1: error: TYPE(t) has no component 'b'"},
      {"type t\nreal a, b\nend type\nprint *, t(1)", "4:10: error: this gives no value for 'b'"},
      {"real, pointer :: p\nreal x\np => x", "3:6: error: a pointer cannot point at this"},
      {"real, pointer :: p(:)\nreal, target :: x\np => x", "3:6: error: this has rank 0"},
      {"complex z\nprint *, z < 1", "2:10: error: '<' does not apply to COMPLEX"},
      {"common x /b/ x", "1:14: error: 'x' is in COMMON twice"},
      {"common x, y\nequivalence (x, y)", "2:17: error: COMMON or EQUIVALENCE has put 'y' elsewhere"},
      {"real a(2)\ncommon x\nequivalence (x, a(2))", "3:17: error: this would start before its COMMON"},
      {"include 'absent.h'", "1:10: error: there is no file absent.h"},
      {"#define N 3", "1:1: error: this line is for the C preprocessor"},
  });
}

TEST(Errors, ValidFortranThatIsNotSupportedSaysSo) {
  expect_refused({
      {"class(t) x", "1:1: error: not supported: polymorphism"},
      {"type, extends(t) :: u", "1:7: error: not supported: type extension"},
      {"type t(k)", "1:7: error: not supported: type parameters"},
      {"procedure(f), pointer :: p", "1:1: error: not supported: procedure pointers"},
      {"real x[*]", "1:7: error: not supported: coarrays"},
      {"real(16) x", "1:1: error: not supported: REAL(kind=16)"},
      {"print *, max('a', 'b')", "1:14: error: not supported: 'max' of CHARACTER values"},
      {"call s(%val(n))", "1:8: error: not supported: %VAL"},
      {"open (1, convert='swap')", "1:18: error: not supported: convert= in I/O"},
      {"call system('ls')", "1:6: error: not supported: the intrinsic procedure 'system'"},
  });
}

TEST(Errors, DeepNestingDoesNotOverflowTheStack) {
  const int depth = 100000;
  EXPECT_NE(
      translated(fmt::format("x = {:(>{}}1{:)>{}}\nend\n", "", depth, "", depth)).find("nested too deeply"),
      std::string::npos);
  std::string loops;
  for (int i = 0; i < 2000; ++i) loops += "do\n";
  EXPECT_NE(translated(loops).find("constructs are nested more than"), std::string::npos);
}

TEST(Files, AsPeopleSaveThemMeanTheSame) {
  const std::string clean = "program p ! note\n  x = 1 + &\n  2\n  print *, x, 'a b'\nend\n";
  const auto with = [&](const char* pattern, const char* other) {
    return std::regex_replace(clean, std::regex(pattern), other);
  };
  const std::string wanted = translated(clean);
  ASSERT_EQ(wanted.find("error"), std::string::npos) << wanted;
  for (const std::string& text :
       {"\xef\xbb\xbf" + clean, with("\n", "\r\n"), with("\n", " \t\n"), with("  ", "\t"),
        with("note", "caf\xe9"), with("\n$", ""), with("print", "PRINT"), clean + "\x1a"}) {
    EXPECT_EQ(translated(text), wanted) << text;
  }
  EXPECT_NE(translated(with("\n", "\r")).find("end with CR alone"), std::string::npos);
  EXPECT_NE(translated(std::string("\xff\xfex\0", 4)).find("UTF-16"), std::string::npos);
}

TEST(Files, InFixedFormMeanTheSameHoweverTheyAreTyped) {
  const auto fixed = [](const std::string& text) { return translated({{"a.f", text}}); };
  const std::string wanted = fixed("      X = 1 +\n     &  2\n   10 PRINT *, X\n      END\n");
  ASSERT_EQ(wanted.find("error"), std::string::npos) << wanted;
  EXPECT_EQ(fixed("\tX = 1 +\n\t12\n10\tPRINT *, X\n\tEND\n"), wanted);
  EXPECT_EQ(fixed("\xef\xbb\xbf      X=1+\r\nC note\r\n     !2\r\n1 0   PR INT*,X\r\n      END"), wanted);
  EXPECT_EQ(
      fixed(fmt::format("{:72}A010\n{:72}A020\n      PRINT *, X\n      END\n", "     0X = 1 +", "     12")),
      wanted);
  EXPECT_NE(fixed("program p\nend\n").find("give --free-form"), std::string::npos);
}

TEST(Files, MayComeInAnyOrder) {
  const ir::SourceFile user{"user.f95", "use sizes\nprint *, n\nend\n"};
  const ir::SourceFile module{"sizes.f95", "module sizes\ninteger, parameter :: n = 6 * 7\nend module\n"};
  EXPECT_NE(translated({user, module}).find("42"), std::string::npos);
  EXPECT_NE(translated({module, user}).find("42"), std::string::npos);
  EXPECT_NE(translated(std::vector{module}).find("there is no main program"), std::string::npos);
}

TEST(Lowering, MakesATemporaryOnlyWhereADependenceNeedsIt) {
  const auto has_temporary = [](const std::string& statement) {
    return translated("real a(99), b(99)\n" + statement + "\nend\n").find("temporary") != std::string::npos;
  };
  EXPECT_FALSE(has_temporary("a = a + b(99:1:-1)"));
  EXPECT_FALSE(has_temporary("a(:98) = a(2:)"));
  EXPECT_FALSE(has_temporary("where (b > 0) a = a / b"));
  EXPECT_TRUE(has_temporary("a = a(99:1:-1)"));
  EXPECT_TRUE(has_temporary("a(2:98) = a(:97) + a(3:)"));
}

}  // namespace
}  // namespace sf95c::sf95
