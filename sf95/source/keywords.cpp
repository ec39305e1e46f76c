#include "sf95/source/keywords.h"

#include <cctype>

namespace sf95c::sf95 {
namespace {

using Phrases = std::initializer_list<std::string_view>;

// In each list a phrase stands before the shorter ones that it starts with.
const Phrases types = {"integer",          "real",           "logical", "character", "complex",
                       "double precision", "double complex", "byte"};
const Phrases prefixes = {"recursive", "pure", "impure", "elemental"};
const Phrases units = {"program", "module", "subroutine", "function", "block data"};
const Phrases constructs = {"do", "if", "select", "where", "forall", "type", "interface", "block", "file"};
const Phrases others = {"abstract interface",
                        "allocatable",
                        "backspace",
                        "block data",
                        "call",
                        "case default",
                        "common",
                        "contiguous",
                        "cycle",
                        "data",
                        "dimension",
                        "else where",
                        "else",
                        "entry",
                        "error stop",
                        "exit",
                        "external",
                        "flush",
                        "go to",
                        "import",
                        "interface",
                        "intrinsic",
                        "module procedure",
                        "module",
                        "optional",
                        "pause",
                        "pointer",
                        "print",
                        "private",
                        "procedure",
                        "program",
                        "protected",
                        "public",
                        "read",
                        "return",
                        "rewind",
                        "save",
                        "select case",
                        "select type",
                        "stop",
                        "target",
                        "type",
                        "use",
                        "value",
                        "volatile"};

class Separator {
 public:
  explicit Separator(StatementText& statement) : statement_(statement) {}

  /// Tells whether a procedure may start next. Elsewhere REAL FUNCTIONS(N) declares an array.
  bool run(bool may_start_unit) {
    take_digits();
    if (const std::size_t colon = after_name(at_); letter(colon) == ':' && letter(colon + 1) != ':')
      at_ = colon + 1;
    while (!is_assignment()) {
      if (!take_condition({"if", "where", "forall", "else if"})) return take_statement(may_start_unit);
      if (!is_assignment() && take({"then"})) break;
    }
    return false;
  }

 private:
  char letter(std::size_t i) const {
    return i < statement_.text.size() ? static_cast<char>(std::tolower(statement_.text[i])) : '\0';
  }

  std::size_t after_name(std::size_t i) const {
    while (std::isalnum(letter(i)) != 0 || letter(i) == '_' || letter(i) == '$') ++i;
    return i;
  }

  std::size_t after_brackets(std::size_t i) const {
    for (int depth = 0; letter(i) != '\0' && (depth > 0 || letter(i) == '(' || letter(i) == '[');) {
      const char c = letter(i++);
      depth += c == '(' || c == '[' ? 1 : c == ')' || c == ']' ? -1 : 0;
      if (depth == 0) break;
    }
    return i;
  }

  bool is_assignment() const {
    std::size_t i = after_name(at_);
    while (letter(i) == '(' || letter(i) == '%') i = letter(i) == '(' ? after_brackets(i) : after_name(i + 1);
    if (letter(i) != '=') return false;
    while (letter(i) != '\0' && letter(i) != ',') i = std::max(i + 1, after_brackets(i));
    return letter(i) != ',';
  }

  void add_blank() {
    if (letter(at_) == '\0') return;
    statement_.insert(at_, " ", statement_.places[at_]);
    ++at_;
  }

  /// The position after the phrase, or 0 if it is not here.
  std::size_t after(std::string_view phrase) const {
    std::size_t i = at_;
    for (const char c : phrase) {
      if (c != ' ' && letter(i++) != c) return 0;
    }
    return i;
  }

  bool take(Phrases phrases) {
    const auto* found =
        std::ranges::find_if(phrases, [&](std::string_view each) { return after(each) != 0; });
    if (found == phrases.end()) return false;
    for (const char c : *found) {
      if (c == ' ') {
        add_blank();
      } else {
        ++at_;
      }
    }
    add_blank();
    return true;
  }

  void take_digits() {
    const std::size_t start = at_;
    while (std::isdigit(letter(at_)) != 0) ++at_;
    if (at_ > start) add_blank();
  }

  bool take_condition(Phrases phrases) {
    const auto has_one = [&](std::string_view each) {
      return after(each) != 0 && letter(after(each)) == '(';
    };
    if (std::ranges::none_of(phrases, has_one)) return false;
    take(phrases);
    at_ = after_brackets(at_);
    return true;
  }

  bool take_type() {
    if (take_condition({"type"})) return true;
    if (!take(types)) return false;
    if (letter(at_) == '*') {
      ++at_;
      take_digits();
    }
    at_ = after_brackets(at_);
    return true;
  }

  bool take_prefixes() {
    const std::size_t start = at_;
    while (take(prefixes)) {
    }
    return at_ > start;
  }

  /// Within the name that starts here.
  bool has_word(std::string_view word) const {
    std::string name;
    for (std::size_t i = at_; i < after_name(at_); ++i) name += letter(i);
    return name.find(word) != std::string::npos;
  }

  bool take_statement(bool may_start_unit) {
    if (take({"end"})) return letter(at_) == '\0' || take(units) || !take(constructs);
    const bool opens_list = after("contains") != 0 || after("interface") != 0 || after("abstract") != 0 ||
                            after("module procedure") != 0;
    bool has_prefix = may_start_unit && take_prefixes();
    has_prefix = take_type() || has_prefix;
    if (may_start_unit && has_word("function")) take_prefixes();
    const bool is_heading =
        may_start_unit &&
        (!has_prefix || statement_.text.find('(', at_) != std::string::npos || after("subroutine") != 0);
    if ((is_heading && take({"function", "subroutine"})) || has_prefix) return false;
    if (take({"do"})) {
      take_digits();
    } else if (take({"assign"})) {
      take_digits();
      take({"to"});
    } else if (!take({"implicit"})) {
      take(others);
    }
    return opens_list;
  }

  StatementText& statement_;
  std::size_t at_ = 0;
};

}  // namespace

void separate_keywords(std::vector<StatementText>& statements) {
  bool may_start_unit = true;
  for (StatementText& statement : statements) may_start_unit = Separator(statement).run(may_start_unit);
}

}  // namespace sf95c::sf95
