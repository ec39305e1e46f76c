#pragma once

// The values of list-directed and namelist input.

#include "imagine_sim/host/io/format.h"
#include "imagine_sim/host/io/item.h"
#include "imagine_sim/host/io/records.h"

namespace sf95c::sim::io {

/// Anything here may throw `IoError`.
class ListScanner {
 public:
  /// In a namelist, '!' starts a comment.
  ListScanner(RecordReader& file, const Modes& modes, bool is_namelist)
      : file_(file), has_decimal_comma_(modes.decimal_comma), is_namelist_(is_namelist) {}

  /// Goes to it. The end of a record counts as a blank.
  char next_non_blank();
  void accept_comma();

  /// Reads the value or the null value that starts here, and gives how many items it serves.
  int scan(const Item& item);

  /// A null value leaves the item as it is.
  void assign(const Item& item);

 private:
  Status convert(std::string text, const Item& item) const;
  [[noreturn]] void fail(Status status, const std::string& text, const Item& item);
  std::string_view next_word(const Item& item);
  int scan_repeat_count(const Item& item);
  void scan_quoted(const Item& item);
  void scan_complex();

  RecordReader& file_;
  bool has_decimal_comma_;
  bool is_namelist_;
  std::string value_;
  bool is_quoted_ = false;
};

}  // namespace sf95c::sim::io
