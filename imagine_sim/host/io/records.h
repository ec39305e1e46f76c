#pragma once

// Formatted files as sequences of records, and a position in the present one.

#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>

namespace sf95c::sim::io {

/// How a file is cut into records.
struct Layout {
  std::string name;                    ///< For messages.
  std::optional<std::int64_t> length;  ///< Of every record. Without it they are lines.
  std::optional<std::int64_t> count;   ///< Of an internal file.
};

/// It outlives a statement that does not advance.
class RecordWriter {
 public:
  RecordWriter(std::ostream& stream, Layout layout) : stream_(stream), layout_(std::move(layout)) {}

  void put(std::string_view text);

  /// Counted from 0, where the statement began. Skipped columns become blanks if something is put after them.
  std::int64_t column() const { return column_; }
  void move_to(std::int64_t column);

  /// For a statement that does not advance, whose blanks cannot wait for what follows them.
  void fill_skipped_columns();

  void next_record();

  /// Ends the statement. If it does not advance, the next one goes on after the last character put.
  void finish(bool advances);

  /// Writes out what is left of a record that has not been ended, and perhaps ends it.
  void close_record(bool with_newline);

 private:
  void require_record() const;

  std::ostream& stream_;
  Layout layout_;
  std::string record_;  ///< What is not written yet.
  std::int64_t column_ = 0;
  std::size_t end_of_last_put_ = 0;
  std::int64_t records_ = 0;
  bool is_in_record_ = false;
};

/// It outlives a statement that does not advance.
class RecordReader {
 public:
  RecordReader(std::istream& stream, Layout layout, bool is_at_start = true)
      : stream_(stream), layout_(std::move(layout)), is_at_start_(is_at_start) {}

  /// What is left of the present record, which is fetched if need be. Throws `IoError` at the end of the
  /// file.
  std::string_view rest();

  /// Counted from 0. It may lie beyond the end of the record.
  std::int64_t column() const { return column_; }
  void move_to(std::int64_t column) { column_ = column; }
  void skip(std::size_t count) { column_ += static_cast<std::int64_t>(count); }

  /// Leaves the present record, without fetching the next.
  void end_record();

  /// The bytes that the stream has given, and the position has not yet passed.
  std::int64_t bytes_ahead() const;

  /// Whether the position is past the last character of a file that ends without a newline.
  bool is_cut_off() const;

  /// For messages, such as "line 3 of standard input".
  std::string place() const;

 private:
  void fetch();

  std::istream& stream_;
  Layout layout_;
  bool is_at_start_;  ///< It began there, so it knows the number of each line.
  std::string record_;
  std::int64_t bytes_fetched_ = 0;  ///< For the present record; 0 if there is none.
  std::int64_t column_ = 0;
  std::int64_t line_ = 0;
};

}  // namespace sf95c::sim::io
