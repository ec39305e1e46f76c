#include "sf95/source/prescanner.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "sf95/source/keywords.h"

namespace sf95c::sf95 {
namespace {

constexpr std::string_view digits = "0123456789";

class Prescanner {
 public:
  Prescanner(const Lines& source, ir::Diagnostics& diagnostics)
      : source_(source), diagnostics_(diagnostics) {}

  std::vector<StatementText> run() {
    for (const Line& line : source_.lines) {
      line_ = &line;
      text_ = line.text;
      if (source_.is_comment(line) || is_for_preprocessor()) continue;
      source_.is_fixed_form ? scan_fixed_line() : scan_free_line();
    }
    if (continued_at_.line != 0)
      reject(continued_at_, "the file ends after this '&'", "remove it, or finish the statement");
    end_statement();
    if (source_.is_fixed_form) separate_keywords(statements_);
    return std::move(statements_);
  }

 private:
  ir::Location here(std::size_t at) const { return line_->place(at); }
  void append(std::string_view text, ir::Location place) {
    current_.insert(current_.text.size(), text, place);
  }

  /// Line markers and pragmas mean nothing.
  bool is_for_preprocessor() {
    const std::size_t at = text_.find_first_not_of(blanks);
    if (text_[at] != '#' || (source_.is_fixed_form ? at == mark_column : quote_ != 0)) return false;
    const std::string_view rest =
        text_.substr(std::min(text_.find_first_not_of(blanks, at + 1), text_.size()));
    if (rest.find_first_of(digits) != 0 && !rest.starts_with("pragma")) {
      diagnostics_.error(
          here(at), "this line is for the C preprocessor, which has not taken it",
          {at > 0 ? "its '#' must be in the first column"
                  : "give --cpp, or the extension .F or .F90; an INCLUDE file needs #include"});
    }
    return true;
  }

  void scan_free_line() {
    std::size_t at = text_.find_first_not_of(blanks);
    if (continued_at_.line != 0) {
      if (text_[at] == '&') {
        ++at;
      } else if (!is_in_literal()) {
        append(" ", here(at));
      }
    }
    continued_at_ = {};
    scan(at);
    if (continued_at_.line == 0) end_statement();
  }

  /// A tab among the first six columns ends the label, and a digit after it is a continuation mark.
  void scan_fixed_line() {
    const std::size_t label_end = std::min({text_.find('\t'), mark_column, text_.size()});
    const bool has_tab = label_end < text_.size() && text_[label_end] == '\t';
    const std::size_t mark = label_end + (has_tab ? 1 : 0);
    const bool has_mark =
        mark < text_.size() && (!has_tab || digits.find(text_[mark], 1) != std::string::npos);
    const bool continues = has_mark && text_[mark] != ' ' && text_[mark] != '0';
    const std::size_t first = mark + (has_mark ? 1 : 0);
    if (!continues) end_statement();
    if (!scan_label(label_end, continues)) return;
    if (continues && current_.text.empty())
      reject(here(mark), "this column marks a continuation, and no statement is open",
             "in fixed form a statement starts in column 7; --free-form reads the other form");

    const std::size_t end = source_.width == 0 ? text_.size() : first + source_.width - (mark_column + 1);
    const std::string_view beyond = text_.substr(std::min(end, text_.size()));
    text_ = text_.substr(0, end);
    if (scan(first) &&
        beyond.substr(0, beyond.find('!')).find_first_of("(),=+*/'\"") != std::string_view::npos) {
      diagnostics_.add(
          {ir::Severity::warning,
           here(end),
           fmt::format("fixed form ends at column {}, so the rest of this line is left out", source_.width),
           {"--fixed-line-length 132 would keep it"}});
    }
    for (std::size_t at = text_.size(); at < end && is_in_literal(); ++at) add_to_literal(' ', at);
  }

  /// Tells whether the line goes on.
  bool scan_label(std::size_t end, bool continues) {
    for (std::size_t at = 0; at < end; ++at) {
      if (text_[at] == '!') return false;
      if (blanks.find(text_[at]) != std::string_view::npos) continue;
      if (continues || digits.find(text_[at]) == std::string_view::npos) {
        if (!std::exchange(has_doubted_form_, true))
          reject(here(at), "in fixed form, columns 1 to 5 hold only a statement's label",
                 "start the statement in column 7; for free form, give --free-form or the extension .f90");
        is_broken_ = true;
        return false;
      }
      append(text_.substr(at, 1), here(at));
    }
    return true;
  }

  /// Tells whether it met no comment.
  bool scan(std::size_t at) {
    for (; at < text_.size() && continued_at_.line == 0; ++at) {
      if (is_in_literal()) {
        at = scan_literal(at);
      } else if (text_[at] == '!') {
        return false;
      } else {
        scan_code(at);
      }
    }
    return true;
  }

  bool is_in_literal() const { return quote_ != 0 || hollerith_left_ > 0; }

  void open_literal(ir::Location place) {
    append(fmt::format("\"{}", current_.literals.size()), place);
    current_.literals.emplace_back();
  }

  void add_to_literal(char c, std::size_t at) {
    current_.literals.back() += c;
    if (hollerith_left_ > 0 && --hollerith_left_ == 0) append("\"", here(at));
  }

  /// Gives the last position that it has taken.
  std::size_t scan_literal(std::size_t at) {
    const bool is_last = at + 1 == text_.size();
    if (text_[at] == '&' && is_last && !source_.is_fixed_form) {
      continued_at_ = here(at);
    } else if (text_[at] != quote_ || (!is_last && text_[at + 1] == quote_)) {
      add_to_literal(text_[at], at);
      return text_[at] == quote_ ? at + 1 : at;
    } else {
      append("\"", here(at));
      quote_ = 0;
    }
    return at;
  }

  /// Takes back the count of a constant such as 5HHELLO, if the text so far ends with one.
  bool open_hollerith() {
    constexpr std::size_t most_digits = 4;
    std::string& text = current_.text;
    const std::size_t count = text.find_last_not_of(digits) + 1;
    if (count == 0 || count == text.size() || text.size() - count > most_digits) return false;
    std::string before;
    for (const char c : text.substr(0, count)) {
      if (c != ' ') before += static_cast<char>(std::tolower(c));
    }
    before.erase(0, before.find_first_not_of(digits));
    const std::string_view leaders = before.starts_with("format(")           ? "(,/:\"x)"
                                     : before.find('/') != std::string::npos ? "(,/=.*"
                                                                             : "(,=.";
    if (before.empty() || leaders.find(before.back()) == std::string_view::npos) return false;
    hollerith_left_ = std::stoi(text.substr(count));
    if (hollerith_left_ == 0) return false;
    const ir::Location place = current_.places[count];
    text.resize(count);
    current_.places.resize(count);
    if (text.ends_with('"')) append(",", place);
    open_literal(place);
    return true;
  }

  void scan_code(std::size_t at) {
    const char c = text_[at];
    if (c == '\'' || c == '"') {
      quote_ = c;
      open_literal(here(at));
    } else if (c == ';') {
      end_statement();
    } else if (const std::size_t next = text_.find_first_not_of(blanks, at + 1);
               c == '&' && (next == std::string_view::npos || std::isdigit(text_[next]) == 0)) {
      if (!source_.is_fixed_form && (next == std::string_view::npos || text_[next] == '!')) {
        continued_at_ = here(at);
      } else {
        reject(here(at), "this '&' continues nothing",
               source_.is_fixed_form
                   ? "in fixed form the next line has a mark in column 6; or give --free-form"
                   : "a line that is continued must end with '&'");
      }
    } else if (blanks.find(c) != std::string_view::npos) {
      if (!current_.text.empty() && !source_.is_fixed_form) append(" ", here(at));
    } else if (c < ' ' || c > '~' || c == '@') {
      reject(here(at), c == '@' ? "Fortran has no use for '@'" : "this character is not plain ASCII",
             "outside comments and quotes, retype it; word processors change quotes, dashes and blanks");
    } else if ((c != 'h' && c != 'H') || !open_hollerith()) {
      append({&c, 1}, here(at));
    }
  }

  void reject(ir::Location place, std::string message, std::string note) {
    if (!is_broken_) diagnostics_.error(place, std::move(message), {std::move(note)});
    is_broken_ = true;
  }

  void end_statement() {
    if (is_in_literal()) {
      reject(current_.places.back(), "this character constant has no end",
             source_.is_fixed_form
                 ? fmt::format("close it by column {}, or raise --fixed-line-length", source_.width)
                 : "close it on this line, or continue it with '&'");
    }
    current_.text.erase(current_.text.find_last_not_of(' ') + 1);
    current_.places.resize(current_.text.size());
    if (!is_broken_ && !current_.text.empty()) statements_.push_back(std::move(current_));
    current_ = {};
    quote_ = 0;
    hollerith_left_ = 0;
    is_broken_ = false;
  }

  const Lines& source_;
  ir::Diagnostics& diagnostics_;
  std::vector<StatementText> statements_;
  const Line* line_ = nullptr;
  std::string_view text_;  ///< As much of the line as counts.
  bool has_doubted_form_ = false;

  StatementText current_;
  char quote_ = 0;  ///< Of the literal that is open.
  int hollerith_left_ = 0;
  ir::Location continued_at_;  ///< The '&' that ended the line before.
  bool is_broken_ = false;
};

}  // namespace

std::vector<StatementText> prescan(const Lines& source, ir::Diagnostics& diagnostics) {
  return Prescanner(source, diagnostics).run();
}

}  // namespace sf95c::sf95
