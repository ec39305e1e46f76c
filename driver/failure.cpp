#include "driver/failure.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "driver/report/version.h"

namespace sf95c::driver {
namespace {

std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

ir::Location location_in(const ir::SourceFile& source, const SourcePlace& place) {
  if (place.column > 0) return {0, place.line, place.column};
  const std::vector<std::string> lines = lines_of(source.text);
  const std::string line = place.line <= std::ssize(lines) ? lines[place.line - 1] : "";
  const int first = std::max(0, static_cast<int>(line.find_first_not_of(" \t")));
  return {0, place.line, first + 1, static_cast<int>(line.size()) - first};
}

std::string shell_word(const std::string& word) {
  if (!word.empty() && word.find_first_of(" \t\n\"'\\$`*?[]{}()<>|&;#~!") == std::string::npos) return word;
  std::string quoted = "'";
  for (const char each : word) quoted += each == '\'' ? std::string("'\\''") : std::string(1, each);
  return quoted + "'";
}

}  // namespace

SourcePlace source_place(const isa::Program& program, isa::Place place) {
  if (place.line <= 0) return {};
  return {program.files.at(place.file), place.line};
}

std::string error_text(const std::string& message, const SourcePlace& place,
                       const std::vector<ir::SourceFile>& sources) {
  const std::size_t end = message.find('\n');
  ir::Diagnostic diagnostic{.message = message.substr(0, end)};
  if (end != std::string::npos) diagnostic.notes = lines_of(message.substr(end + 1));
  if (place.line <= 0) return ir::render(diagnostic, {});

  const auto source = std::ranges::find(sources, place.file, &ir::SourceFile::name);
  if (source != sources.end()) {
    diagnostic.location = location_in(*source, place);
    return ir::render(diagnostic, {*source});
  }
  std::string text = fmt::format("{}:{}: error: {}\n", place.file, place.line, diagnostic.message);
  for (const std::string& note : diagnostic.notes) text += fmt::format("  {}\n", note);
  return text;
}

void warn(const std::string& message, Verbosity verbosity, std::ostream& error) {
  if (verbosity == Verbosity::quiet) return;
  const std::vector<std::string> lines = lines_of(message);
  error << ir::render({ir::Severity::warning, {}, lines.front(), {lines.begin() + 1, lines.end()}}, {});
}

Failure failure(Exit status, const std::string& message) {
  return {status, error_text(message)};
}

Failure misuse(const std::string& message) {
  return failure(Exit::usage, message);
}

std::string internal_fault_text(const std::string& cause, const std::vector<std::string>& arguments) {
  std::string command = "sf95c";
  for (const std::string& each : arguments) command += " " + shell_word(each);
  return fmt::format(
      "sf95c: internal error: {}\n"
      "  this is a fault of sf95c {}, not of your program\n"
      "  please report it with the input files and this command, which repeats it:\n"
      "  {}\n",
      cause, report::version(), command);
}

Failure lack_of_memory() {
  return failure(
      Exit::bad_input,
      "this computer has no memory left for sf95c\nraise its limit (ulimit -v), or give it less at a time");
}

}  // namespace sf95c::driver
