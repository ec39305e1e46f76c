#include "core/isa/text/scanner.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "core/isa/text.h"

namespace sf95c::isa::text {
namespace {

using Kind = Token::Kind;

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

/// Sums of a few counts still fit an int.
constexpr int largest_count = 1 << 28;

bool is_digit(char character) {
  return character >= '0' && character <= '9';
}

/// Takes what follows a backslash.
char unescape(std::string_view& rest, const Token& string) {
  const char letter = rest[0];
  rest.remove_prefix(1);
  if (letter == '"' || letter == '\\') return letter;
  if (letter == 'n') return '\n';
  if (letter == 't') return '\t';
  unsigned char byte = 0;
  if (letter != 'x' || rest.size() < 2 ||
      std::from_chars(&rest[0], &rest[0] + 2, byte, 16).ptr != &rest[0] + 2) {
    Token escape = string;
    escape.column += static_cast<int>(rest.data() - string.text.data()) - 2;
    fail(escape, "this escape is not known",
         R"(the escapes are \", \\, \n, \t, and \x with two hexadecimal digits)");
  }
  rest.remove_prefix(2);
  return static_cast<char>(byte);
}

}  // namespace

void fail(const Token& at, std::string_view cause, std::string_view remedy) {
  throw TextError(fmt::format("{}\n{}", cause, remedy), at.line, at.column);
}

bool is_name_character(char character) {
  return (character >= 'a' && character <= 'z') || (character >= 'A' && character <= 'Z') ||
         is_digit(character) || character == '_' || character == '.';
}

Scanner::Scanner(std::string_view text)
    : rest_(text.substr(text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0)),
      line_start_(rest_.data()),
      token_{.kind = Kind::end_of_line} {
  if (text.find('\r') != std::string_view::npos && text.find('\n') == std::string_view::npos) {
    fail({.line = 1, .column = 1}, "the lines of this file end with a carriage return alone",
         "save it with LF or CRLF line ends");
  }
  scan();
}

void Scanner::skip_blanks(bool across_lines) {
  while (!rest_.empty()) {
    if (rest_[0] == ' ' || rest_[0] == '\t' || rest_[0] == '\r') {
      rest_.remove_prefix(1);
    } else if (rest_[0] == '#') {
      rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size()));
    } else if (rest_[0] == '\n' && across_lines) {
      rest_.remove_prefix(1);
      line_start_ = rest_.data();
      ++line_;
    } else {
      return;
    }
  }
}

void Scanner::scan() {
  const bool between_lines = at(Kind::end_of_line) || at(Kind::end_of_file);
  const int end_of_previous = token_.column + static_cast<int>(token_.text.size());
  skip_blanks(between_lines || at(","));
  if (between_lines) first_line_ = line_;
  if (rest_.empty() || rest_[0] == '\n') {
    token_ = {between_lines ? Kind::end_of_file : Kind::end_of_line, "", std::max(token_.line, 1),
              std::max(end_of_previous, 1)};
    return;
  }
  token_ = {Kind::symbol, "", line_, static_cast<int>(rest_.data() - line_start_) + 1};
  std::size_t length = 1;
  if (rest_.starts_with("->")) {
    length = 2;
  } else if (rest_[0] == '"') {
    token_.kind = Kind::string;
    length = length_of_string();
  } else if (is_digit(rest_[0]) || rest_[0] == '-' || rest_[0] == '+' || rest_[0] == '.') {
    token_.kind = Kind::number;
    length = length_of_number();
  } else if (is_name_character(rest_[0])) {
    token_.kind = Kind::name;
    length = std::ranges::find_if_not(rest_, is_name_character) - rest_.begin();
  } else if (rest_[0] < ' ' || rest_[0] > '~') {
    fail(token_, fmt::format("the byte 0x{:02x} cannot stand here", static_cast<unsigned char>(rest_[0])),
         "a .stream file is plain ASCII outside its strings and comments");
  }
  token_.text = rest_.substr(0, length);
  rest_.remove_prefix(length);
}

std::size_t Scanner::length_of_number() const {
  std::size_t length = 1;
  for (; length < rest_.size(); ++length) {
    const bool follows_e = rest_[length - 1] == 'e' || rest_[length - 1] == 'E';
    const bool is_sign = rest_[length] == '+' || rest_[length] == '-';
    if (!is_name_character(rest_[length]) && !(follows_e && is_sign)) break;
  }
  return length;
}

std::size_t Scanner::length_of_string() const {
  bool escaped = false;
  for (std::size_t index = 1; index < rest_.size() && rest_[index] != '\n'; ++index) {
    if (rest_[index] == '"' && !escaped) return index + 1;
    escaped = !escaped && rest_[index] == '\\';
  }
  fail(token_, "this string has no closing quote", R"(close it on the same line; \n stands for a new line)");
}

bool Scanner::second_is(std::string_view text) const {
  if (at(Kind::end_of_line)) return false;
  Scanner ahead = *this;
  ahead.scan();
  return ahead.at(text);
}

Token Scanner::take() {
  const Token taken = token_;
  scan();
  return taken;
}

bool Scanner::accept(std::string_view text) {
  if (!at(text)) return false;
  scan();
  return true;
}

void Scanner::expect(std::string_view text) {
  if (!accept(text)) fail_expecting(fmt::format("'{}'", text));
}

Token Scanner::name(std::string_view what) {
  if (!at(Kind::name)) fail_expecting(what);
  return take();
}

std::string Scanner::string(std::string_view what) {
  if (!at(Kind::string)) fail_expecting(what);
  const Token token = take();
  std::string bytes;
  for (std::string_view rest = token.text.substr(1, token.text.size() - 2); !rest.empty();) {
    const char character = rest[0];
    rest.remove_prefix(1);
    bytes += character == '\\' ? unescape(rest, token) : character;
  }
  return bytes;
}

std::int64_t Scanner::integer(std::string_view what, std::int64_t least, std::int64_t most) {
  const std::string_view digits = token_.text.substr(token_.text.starts_with('+') ? 1 : 0);
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value);
  if (error == std::errc::invalid_argument || end != digits.end()) fail_expecting(what);
  if (error != std::errc() || value < least || value > most) {
    fail(token_, fmt::format("{} cannot be {}", what, token_.text),
         fmt::format("use a number from {} to {}", least, most));
  }
  scan();
  return value;
}

int Scanner::count(std::string_view what, int least) {
  return static_cast<int>(integer(what, least, largest_count));
}

void Scanner::end_line() {
  if (!at(Kind::end_of_line)) fail_expecting("the end of the line");
  scan();
}

bool Scanner::accept_end(const Token& opening) {
  if (at(Kind::end_of_file) || ((at("kernel") || at("procedure")) && !second_is("=") && !second_is(":"))) {
    fail(opening, fmt::format("this {} has no end", opening.text), "close it with a line that says 'end'");
  }
  if (!at("end") || !second_is("")) return false;
  scan();
  end_line();
  return true;
}

void Scanner::fail_expecting(std::string_view what) const {
  const std::string found = token_.text.empty() ? "the line ends" : fmt::format("found '{}'", token_.text);
  const std::string continued =
      token_.line > first_line_ ? fmt::format("\nline {} ends with a comma, so it goes on here", first_line_)
                                : "";
  fail(token_, fmt::format("expected {}, but {}", what, found),
       fmt::format("the form is: {}{}", form_, continued));
}

}  // namespace sf95c::isa::text
