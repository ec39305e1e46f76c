#include "sf95/source/directives.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <sstream>

#include "core/ir/walk.h"
#include "sf95/error.h"

namespace sf95c::sf95 {
namespace {

using Kind = ir::Directive::Kind;

constexpr std::string_view sentinel = "$sf95";  ///< After the mark of a comment.
constexpr auto directive_words =
    std::to_array<std::string_view>({"host", "independent", "strip", "tile", "unroll", "kernel"});
constexpr const char* forms =
    "the directives are host, independent, strip(N), tile(N, ...), unroll(N), kernel and end kernel";

/// In lower case, without blanks and any comment.
std::string squeezed(std::string_view text) {
  std::string result;
  for (const char c : text.substr(0, text.find('!', 1))) {
    if (blanks.find(c) == std::string_view::npos)
      result += static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  }
  return result;
}

ir::Directive parse_directive(const std::string& text, ir::Location location) {
  const std::size_t open = std::min(text.find('('), text.size());
  const auto* word = std::ranges::find(directive_words, text.substr(0, open));
  if (word == directive_words.end()) fail(location, "there is no such directive", forms);
  ir::Directive directive{.kind = static_cast<Kind>(word - directive_words.begin()), .location = location};
  std::istringstream list(text.substr(open));
  char mark = static_cast<char>(list.get());
  for (int number = 0; (mark == '(' || mark == ',') && list >> number >> mark && number > 0;)
    directive.numbers.push_back(number);

  const bool takes_numbers = directive.kind >= Kind::strip && directive.kind <= Kind::unroll;
  const bool has_list = list && mark == ')' && list.peek() == EOF &&
                        directive.numbers.size() == std::ranges::count(text, ',') + 1UL;
  if (takes_numbers ? !has_list || (directive.kind != Kind::tile && directive.numbers.size() > 1)
                    : open < text.size()) {
    fail(location,
         takes_numbers ? fmt::format("{} takes {} from 1 up, in digits", *word,
                                     directive.kind == Kind::tile ? "numbers" : "one number")
                       : fmt::format("{} takes no list", *word),
         forms);
  }
  return directive;
}

}  // namespace

std::vector<ir::Directive> read_directives(const Lines& source, ir::Diagnostics& diagnostics) {
  std::vector<ir::Directive> directives;
  const auto is_open = [](const ir::Directive& each) {
    return each.kind == Kind::kernel && each.last_line == 0;
  };
  for (const Line& line : source.lines) {
    const std::size_t start = line.text.find_first_not_of(blanks);
    ir::Location here = line.place(start);
    here.length = static_cast<int>(line.text.size() - start);
    for (ir::Directive& each : directives) {
      if (!source.is_comment(line) && each.target.line == 0) each.target = here;
    }
    if (!source.is_comment(line) || squeezed(line.text.substr(start + 1, sentinel.size())) != sentinel)
      continue;
    const std::string text = squeezed(line.text.substr(start + 1)).substr(sentinel.size());
    attempt(diagnostics, [&] {
      const auto open = std::ranges::find_if(directives, is_open);
      if (text == "kernel" && open != directives.end())
        fail(here, "a kernel cannot start inside another", "end that one first");
      if (text == "endkernel" && open == directives.end())
        fail(here, "no kernel has started", "put !$sf95 kernel before its loops");
      if (text == "endkernel") {
        open->last_line = line.number;
      } else {
        directives.push_back(parse_directive(text, here));
      }
    });
  }
  for (const ir::Directive& each : directives) {
    if (is_open(each))
      diagnostics.error(each.location, "this kernel has no end", {"put !$sf95 end kernel after its loops"});
  }
  return directives;
}

void check_directives(const ir::Program& program, ir::Diagnostics& diagnostics) {
  for (const ir::Directive& directive : program.directives) {
    const auto is_its_loop = [&](const ir::Stmt& stmt) {
      return ir::is_loop(stmt) && directive.applies_to(stmt.location);
    };
    const auto has_its_loop = [&](const ir::Procedure& each) {
      return ir::find_stmt(each.body, is_its_loop) != nullptr;
    };
    if (std::ranges::none_of(program.procedures, has_its_loop)) {
      diagnostics.error(directive.location, "no loop follows this directive",
                        {"put it on the line before a DO loop or an array statement"});
    }
  }
}

}  // namespace sf95c::sf95
