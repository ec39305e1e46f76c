#include "core/ir/quote.h"

#include <algorithm>
#include <cctype>

#include "core/ir/print.h"

namespace sf95c::ir {
namespace {

constexpr std::size_t longest_quotation = 60;

std::string text_at(Location place, const Program& program) {
  if (place.line == 0 || !program.sources || place.file >= std::ssize(*program.sources)) return {};
  std::string_view rest = (*program.sources)[place.file].text;
  for (int line = 1; line < place.line; ++line)
    rest.remove_prefix(std::min(rest.find('\n'), rest.size() - 1) + 1);
  rest = rest.substr(0, rest.find('\n'));
  return std::string(rest.substr(std::min<std::size_t>(place.column - 1, rest.size()), place.length));
}

/// A place may also be that of a whole statement, or of the first line of a continued reference.
bool is_reference(const std::string& text) {
  int depth = 0;
  for (const unsigned char each : text) {
    if (depth == 0 && std::isalnum(each) == 0 &&
        std::string_view("_%( ").find(each) == std::string_view::npos)
      return false;
    depth += each == '(' ? 1 : each == ')' ? -1 : 0;
  }
  return depth == 0 && !text.empty() && std::isalpha(static_cast<unsigned char>(text[0])) != 0 &&
         text.find(' ') >= std::min(text.find('('), text.size());
}

}  // namespace

std::string name_for_user(VariableId id, const Program& program) {
  const Variable& variable = program.variables[id];
  if (!variable.is_temporary) return variable.name;
  if (!variable.meaning.empty()) return variable.meaning;
  const std::string what = variable.is_array() ? "an intermediate array" : "an intermediate value";
  return variable.location.line > 0 ? what + " of line " + std::to_string(variable.location.line) : what;
}

std::string to_source(const Expr& reference, const Program& program) {
  if (!reference.is_read()) return to_string(reference, program);
  const Variable& variable = program.variables[reference.variable()];
  std::string text = text_at(reference.location(), program);
  if (!is_reference(text)) {
    if (variable.is_temporary) return name_for_user(reference.variable(), program);
    bool is_invented = false;
    for_each_node(reference, [&](const Expr& node) {
      is_invented = is_invented || (node.is_read() && program.variables[node.variable()].is_temporary);
    });
    text = is_invented ? variable.name + "(...)" : to_string(reference, program);
  }
  return text.size() <= longest_quotation ? text : text.substr(0, text.find('(')) + "(...)";
}

}  // namespace sf95c::ir
