#include "imagine_sim/host/io/list_values.h"

#include <algorithm>

#include "imagine_sim/host/io/input_fields.h"

namespace sf95c::sim::io {

constexpr std::string_view blanks = " \t\r";

char ListScanner::next_non_blank() {
  for (;; file_.end_record()) {
    const std::size_t first = file_.rest().find_first_not_of(blanks);
    if (first == std::string_view::npos || (is_namelist_ && file_.rest()[first] == '!')) continue;
    file_.skip(first);
    return file_.rest()[0];
  }
}

void ListScanner::accept_comma() {
  const char next = next_non_blank();
  if (next == ';' || (next == ',' && !has_decimal_comma_)) file_.skip(1);
}

std::string_view ListScanner::next_word(const Item& item) {
  const std::string_view rest = file_.rest();
  const bool ends_at_marks = is_namelist_ && (item.category != Category::character || is_quoted_);
  const std::size_t end =
      std::min({rest.find_first_of(" \t\r;/"), has_decimal_comma_ ? rest.size() : rest.find(','),
                ends_at_marks ? rest.find_first_of("!&$") : rest.size()});
  return rest.substr(0, end);
}

int ListScanner::scan(const Item& item) {
  is_quoted_ = false;
  const int repeats = scan_repeat_count(item);
  value_ = next_word(item);
  is_quoted_ = value_.starts_with('\'') || value_.starts_with('"');
  if (is_quoted_) {
    scan_quoted(item);
  } else if (value_.starts_with('(') && item.category == Category::complex) {
    scan_complex();
  } else {
    file_.skip(value_.size());
  }
  return repeats;
}

int ListScanner::scan_repeat_count(const Item& item) {
  const std::string_view word = next_word(item);
  const std::size_t star = word.find_first_not_of("0123456789");
  if (star == 0 || star == std::string_view::npos || word[star] != '*') return 1;
  std::int32_t repeats = 0;
  const Item count = {Category::integer, {reinterpret_cast<char*>(&repeats), sizeof repeats}};
  if (read_integer(word.substr(0, star), 10, count) != Status::ok || repeats == 0)
    fail(Status::bad_value, std::string(word), item);
  file_.skip(star + 1);
  return repeats;
}

/// The text may go on in the next record, and a doubled quote stands for one.
void ListScanner::scan_quoted(const Item& item) {
  const char quote = file_.rest()[0];
  file_.skip(1);
  value_.clear();
  while (true) {
    const std::string_view rest = file_.rest();
    const std::size_t end = rest.find(quote);
    value_ += rest.substr(0, end);
    if (end == std::string_view::npos) {
      file_.end_record();
      continue;
    }
    file_.skip(end + 1);
    if (!file_.rest().starts_with(quote)) break;
    value_ += quote;
    file_.skip(1);
  }
  if (!next_word(item).empty())
    fail(Status::bad_value, quote + value_ + quote + std::string(next_word(item)), item);
}

void ListScanner::scan_complex() {
  for (value_.clear(); !value_.ends_with(')'); file_.skip(1)) value_ += next_non_blank();
}

Status ListScanner::convert(std::string text, const Item& item) const {
  if (item.category == Category::integer) return read_integer(text, 10, item);
  if (item.category == Category::logical) return read_logical(text, item);
  if (item.category == Category::complex) {
    const std::size_t comma = text.find(has_decimal_comma_ ? ';' : ',');
    if (!text.starts_with('(') || comma == std::string::npos) return Status::bad_value;
    const Status first = convert(text.substr(1, comma - 1), item.part(0));
    return first != Status::ok ? first
                               : convert(text.substr(comma + 1, text.size() - comma - 2), item.part(1));
  }
  if (has_decimal_comma_) std::ranges::replace(text, ',', '.');
  const std::size_t first_digit = text.find_first_not_of("+-.");  // only a field may leave them all out
  if (first_digit == std::string::npos || text.find_first_of("eEdDqQ") == first_digit)
    return Status::bad_value;
  return read_real(text, 0, 0, item);
}

void ListScanner::assign(const Item& item) {
  if (value_.empty() && !is_quoted_) return;
  if (item.category == Category::character) return item.set_text(value_);
  const Status status = is_quoted_ ? Status::bad_value : convert(value_, item);
  if (status != Status::ok) fail(status, value_, item);
}

void ListScanner::fail(Status status, const std::string& text, const Item& item) {
  const IoError error = bad_input(status, text, item, file_);
  file_.end_record();
  throw IoError(Status::bad_value, error.what());
}

}  // namespace sf95c::sim::io
