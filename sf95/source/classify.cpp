#include "sf95/source/classify.h"

#include <fmt/format.h>

#include <array>
#include <cctype>

#include "sf95/error.h"

namespace sf95c::sf95 {
namespace {

/// The parser and the lowering recurse once for each level, on a stack of a few megabytes.
constexpr std::size_t deepest_brackets = 200;
constexpr std::size_t most_operators = 2000;

struct Feature {
  std::string_view word;
  std::string_view name;
};

constexpr auto unsupported_statements = std::to_array<Feature>({
    {"associate", "ASSOCIATE"},
    {"asynchronous", "ASYNCHRONOUS"},
    {"class", "polymorphism (CLASS)"},
    {"codimension", "coarrays"},
    {"critical", "coarrays"},
    {"decode", "ENCODE and DECODE"},
    {"encode", "ENCODE and DECODE"},
    {"enum", "ENUM"},
    {"enumerator", "ENUM"},
    {"record", "STRUCTURE and RECORD"},
    {"selecttype", "SELECT TYPE"},
    {"structure", "STRUCTURE and RECORD"},
    {"submodule", "submodules"},
    {"sync", "coarrays"},
    {"wait", "asynchronous I/O"},
});

constexpr auto unsupported_pairs = std::to_array<Feature>({
    {"module function", "submodules"},
    {"module subroutine", "submodules"},
    {"select rank", "SELECT RANK"},
    {"select type", "SELECT TYPE"},
});

/// Pairs of keywords that may be written as one word.
constexpr auto joined_keywords = std::to_array<std::string_view>({
    "double complex", "double precision", "else if",     "else where",   "end block",
    "end blockdata",  "end do",           "end forall",  "end function", "end if",
    "end interface",  "end module",       "end program", "end select",   "end subroutine",
    "end type",       "end where",        "go to",       "select case",
});

bool is_letter(char c) {
  return std::isalpha(static_cast<unsigned char>(c)) != 0;
}

bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

class Classifier {
 public:
  explicit Classifier(StatementText& statement) : statement_(statement), text_(statement.text) {}

  Preamble run() {
    Preamble preamble{.label = take_label()};
    const std::string as_written = text_;
    for (char& c : text_) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    check_brackets();
    if (word_at(0) == "format" && at(after_word(0)) == '(' && !is_assignment(0)) {
      if (preamble.label == 0) fail(word_place(0), "this FORMAT has no label", "nothing could refer to it");
      preamble.format = with_literals(as_written.substr(after_word(0)));
      return preamble;
    }
    if (const std::size_t colon = after_word(0); colon > 0 && at(colon) == ':' && at(colon + 1) != ':') {
      preamble.construct_name = word_at(0);
      drop(colon + 1);
    }
    mark_statement(0);
    separate_operators();
    return preamble;
  }

 private:
  char at(std::size_t i) const { return i < text_.size() ? text_[i] : '\0'; }

  std::size_t skip_blanks(std::size_t i) const {
    while (at(i) == ' ') ++i;
    return i;
  }

  std::string word_at(std::size_t first) const {
    std::size_t end = first;
    while (is_letter(at(end)) || (end > first && (is_digit(at(end)) || at(end) == '_' || at(end) == '$')))
      ++end;
    return text_.substr(first, end - first);
  }

  std::size_t after_word(std::size_t i) const { return skip_blanks(i + word_at(i).size()); }
  ir::Location word_place(std::size_t i) const { return statement_.span(i, i + word_at(i).size() - 1); }

  std::size_t after_parentheses(std::size_t i) const {
    int depth = 0;
    do {
      depth += at(i) == '(' ? 1 : at(i) == ')' ? -1 : 0;
      ++i;
    } while (depth > 0);
    return skip_blanks(i);
  }

  void drop(std::size_t count) {
    count = skip_blanks(count);
    if (count >= text_.size())
      fail(statement_.span(0, count), "a statement must follow this", "CONTINUE will do");
    erase(0, count);
  }

  int take_label() {
    constexpr std::size_t most_digits = 5;
    std::size_t digits = 0;
    while (is_digit(at(digits))) ++digits;
    if (digits == 0) return 0;
    const int label = digits <= most_digits ? std::stoi(text_.substr(0, digits)) : 0;
    if (label == 0) fail(statement_.span(0, digits - 1), "a label must be from 1 to 99999");
    drop(digits);
    return label;
  }

  void check_brackets() const {
    struct Level {
      std::size_t opened_at = 0;
      std::size_t operators = 0;  ///< Since the last comma, here and further out.
    };
    std::vector<Level> levels(1);
    for (std::size_t i = 0; i < text_.size(); ++i) {
      const char c = text_[i];
      if (c == '(' || c == '[') {
        levels.push_back({i, levels.back().operators});
      } else if (c == ')' || c == ']') {
        if (levels.size() == 1 || text_[levels.back().opened_at] != (c == ')' ? '(' : '[')) {
          fail(statement_.span(i, i), fmt::format("this '{}' closes nothing", c));
        }
        levels.pop_back();
      } else if (c == ',') {
        levels.back().operators = levels.size() > 1 ? levels[levels.size() - 2].operators : 0;
      } else if (std::string_view("+-*/%").find(c) != std::string_view::npos ||
                 (c == '.' && is_letter(at(i + 1)))) {
        ++levels.back().operators;
      }
      if (levels.size() > deepest_brackets || levels.back().operators > most_operators) {
        fail(statement_.span(i, i), "this expression is nested too deeply",
             fmt::format("keep within {} brackets and {} operators, with variables for the parts",
                         deepest_brackets, most_operators));
      }
    }
    if (const std::size_t open = levels.back().opened_at; levels.size() > 1) {
      fail(statement_.span(open, open), fmt::format("this '{}' is not closed", text_[open]),
           "if the statement goes on in the next line, end this one with '&'");
    }
  }

  std::string with_literals(const std::string& text) const {
    std::string result;
    for (std::size_t i = 0; i < text.size(); ++i) {
      result += text[i];
      if (text[i] != '"') continue;
      const std::size_t end = text.find('"', i + 1);
      for (const char c : statement_.literals[std::stoul(text.substr(i + 1, end - i - 1))]) {
        result.append(c == '"' ? 2 : 1, c);
      }
      result += '"';
      i = end;
    }
    return result;
  }

  bool is_assignment(std::size_t i) const {
    if (word_at(i).empty()) return false;
    for (i = after_word(i); at(i) == '(' || at(i) == '%';) {
      i = at(i) == '(' ? after_parentheses(i) : after_word(skip_blanks(i + 1));
    }
    return at(i) == '=' && at(i + 1) != '=';
  }

  /// Follows IF, WHERE and FORALL to the statement that they govern.
  void mark_statement(std::size_t i) {
    for (int depth = 0; !is_assignment(i); ++depth) {
      const std::string word = word_at(i);
      if ((word != "if" && word != "where" && word != "forall") || at(after_word(i)) != '(') {
        mark_keyword(i);
        return;
      }
      if (depth > 1) fail(word_place(i), "this is nested too deeply for one statement", "use a construct");
      i = after_parentheses(after_word(i));
    }
    statement_.insert(i, "@", statement_.places[i]);
  }

  void mark_keyword(std::size_t i) {
    const std::string word = word_at(i);
    const std::string next = word_at(after_word(i));
    for (const auto& [first, name] : unsupported_statements) {
      if (word == first) unsupported(word_place(i), std::string(name));
    }
    for (const auto& [pair, name] : unsupported_pairs) {
      if (fmt::format("{} {}", word, next) == pair) unsupported(word_place(i), std::string(name));
    }
    if (word == "pointer" && at(after_word(i)) == '(') unsupported(word_place(i), "Cray pointers");
    if (word == "end" && next == "file") join_with_next(i);
    for (const std::string_view pair : joined_keywords) {
      const std::size_t blank = pair.find(' ');
      if (word.size() + 1 == pair.size() && word.starts_with(pair.substr(0, blank)) &&
          word.ends_with(pair.substr(blank + 1))) {
        statement_.insert(i + blank, " ", statement_.places[i + blank]);
      }
    }
    if (word == "implicit" || word == "recursive" || word == "pure" || word == "elemental")
      part_double_types();
    const std::size_t block = word_at(i) == "end" ? after_word(i) : i;
    if (word_at(block) == "block" && word_at(after_word(block)) == "data") join_with_next(block);
  }

  void part_double_types() {
    constexpr std::string_view prefix = "double";
    for (std::size_t i = text_.find(prefix); i != std::string::npos; i = text_.find(prefix, i + 1)) {
      if (word_at(i) == "doubleprecision" || word_at(i) == "doublecomplex")
        statement_.insert(i + prefix.size(), " ", statement_.places[i]);
    }
  }

  void join_with_next(std::size_t i) {
    const std::size_t end = i + word_at(i).size();
    erase(end, after_word(i));
  }

  void erase(std::size_t first, std::size_t end) {
    text_.erase(first, end - first);
    statement_.places.erase(statement_.places.begin() + first, statement_.places.begin() + end);
  }

  /// In 1.eq.n the dot belongs to the operator.
  void separate_operators() {
    for (std::size_t i = 1; i < text_.size(); ++i) {
      if (text_[i] != '.' || !is_digit(text_[i - 1])) continue;
      std::size_t end = i + 1;
      while (is_letter(at(end))) ++end;
      if (end > i + 1 && at(end) == '.') statement_.insert(i, " ", statement_.places[i]);
    }
  }

  StatementText& statement_;
  std::string& text_;
};

}  // namespace

Preamble classify(StatementText& statement) {
  return Classifier(statement).run();
}

}  // namespace sf95c::sf95
