#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace sf95c::isa::text {

struct Token {
  enum class Kind { name, number, string, symbol, end_of_line, end_of_file };
  Kind kind = Kind::end_of_file;
  std::string_view text;
  int line = 0;
  int column = 0;
};

/// Throws `TextError`.
[[noreturn]] void fail(const Token& at, std::string_view cause, std::string_view remedy);

bool is_name_character(char character);

/// The tokens of a .stream file. Blank lines and comments are left out, as is the end of a line after a
/// comma. A copy goes on from the same place. What expects a token fails if another stands there, and `what`
/// names the one that was wanted.
class Scanner {
 public:
  explicit Scanner(std::string_view text);

  const Token& peek() const { return token_; }
  bool at(Token::Kind kind) const { return token_.kind == kind; }
  bool at(std::string_view text) const { return token_.text == text; }
  bool second_is(std::string_view text) const;

  Token take();
  bool accept(std::string_view text);
  void expect(std::string_view text);
  Token name(std::string_view what);
  std::string string(std::string_view what);
  std::int64_t integer(std::string_view what, std::int64_t least, std::int64_t most);
  int count(std::string_view what, int least = 0);
  void end_line();

  /// Calls `item` for each of `(A, B, ...)`.
  template <class ReadItem>
  void parenthesised_list(ReadItem item) {
    expect("(");
    if (accept(")")) return;
    do item();
    while (accept(","));
    expect(")");
  }

  /// Takes the `end` of the block that began with `opening`, if it stands here.
  bool accept_end(const Token& opening);

  /// The right way to write the present line, which is the remedy when a token is not as expected.
  void set_form(std::string_view form) { form_ = form; }
  [[noreturn]] void fail_expecting(std::string_view what) const;

 private:
  void skip_blanks(bool across_lines);
  void scan();
  std::size_t length_of_number() const;
  std::size_t length_of_string() const;

  std::string_view rest_;
  const char* line_start_;
  int line_ = 1;
  int first_line_ = 1;  ///< Of the line that commas have continued to here.
  Token token_;
  std::string_view form_;
};

}  // namespace sf95c::isa::text
