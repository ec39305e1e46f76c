#include "core/ir/diagnostics.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string_view>
#include <tuple>

namespace sf95c::ir {
namespace {

/// Of a longer line, the part around the caret is shown.
constexpr std::size_t shown_columns = 132;

std::string_view line_of(std::string_view text, int line) {
  for (; line > 1; --line) {
    const std::size_t end = text.find('\n');
    if (end == std::string_view::npos) return {};
    text.remove_prefix(end + 1);
  }
  text = text.substr(0, text.find('\n'));
  if (text.ends_with('\r')) text.remove_suffix(1);
  return text;
}

/// One mark for each byte of the line, and one more for a caret at its end.
std::string marks_for(std::string_view line, const Diagnostic& diagnostic) {
  std::string marks(line.size() + 1, ' ');
  const auto underline = [&](Location location) {
    const std::size_t start = std::min<std::size_t>(std::max(location.column, 1) - 1, line.size());
    std::fill_n(marks.begin() + start, std::min<std::size_t>(location.length, line.size() - start), '~');
    return start;
  };
  for (const Location& other : diagnostic.related) {
    if (other.file == diagnostic.location.file && other.line == diagnostic.location.line) underline(other);
  }
  marks[underline(diagnostic.location)] = '^';
  return marks;
}

std::string excerpt(std::string_view line, const Diagnostic& diagnostic) {
  const std::string marks = marks_for(line, diagnostic);
  const std::size_t caret = marks.find('^');
  const std::size_t first = caret < shown_columns ? 0 : caret - shown_columns / 2;
  std::string shown;
  std::string under;
  for (std::size_t i = first; i < marks.size() && i < first + shown_columns; ++i) {
    const auto byte = static_cast<unsigned char>(i < line.size() ? line[i] : ' ');
    if (i < line.size()) shown += byte < ' ' || byte == 0x7f ? ' ' : line[i];
    if ((byte & 0xc0) != 0x80) under += marks[i];  // the later bytes of a UTF-8 character take no column
  }
  under.erase(under.find_last_not_of(' ') + 1);
  return fmt::format("{:5} | {}\n      | {}\n", diagnostic.location.line, shown, under);
}

}  // namespace

void Diagnostics::add(Diagnostic diagnostic) {
  if (std::ranges::find(all_, diagnostic) == all_.end()) all_.push_back(std::move(diagnostic));
}

void Diagnostics::error(Location location, std::string message, std::vector<std::string> notes) {
  add({Severity::error, location, std::move(message), std::move(notes)});
}

bool Diagnostics::has_errors() const {
  return std::ranges::any_of(all_,
                             [](const Diagnostic& each) { return each.severity >= Severity::unsupported; });
}

std::vector<Diagnostic> Diagnostics::sorted() const {
  std::vector<Diagnostic> result = all_;
  std::ranges::stable_sort(result, {}, [](const Diagnostic& each) {
    return std::tuple(each.location.file, each.location.line, each.location.column);
  });
  return result;
}

std::string render(const Diagnostic& diagnostic, const std::vector<SourceFile>& files) {
  constexpr std::array<std::string_view, 4> labels = {"remark", "warning", "error: not supported", "error"};
  const std::string_view label = labels.at(static_cast<int>(diagnostic.severity));
  const Location& at = diagnostic.location;
  std::string text;
  if (at.line == 0) {
    text = fmt::format("sf95c: {}: {}\n", label, diagnostic.message);
  } else {
    const SourceFile& file = files.at(at.file);
    text = fmt::format("{}:{}:{}: {}: {}\n", file.name, at.line, at.column, label, diagnostic.message);
    if (!file.text.empty()) text += excerpt(line_of(file.text, at.line), diagnostic);
  }
  for (const std::string& note : diagnostic.notes) text += fmt::format("  {}\n", note);
  return text;
}

}  // namespace sf95c::ir
