#include "imagine_sim/host/io/records.h"

#include <fmt/format.h>

#include <algorithm>
#include <istream>
#include <ostream>

#include "imagine_sim/host/io/item.h"

namespace sf95c::sim::io {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

void RecordWriter::put(std::string_view text) {
  const std::size_t end = column_ + text.size();
  if (layout_.length && static_cast<std::int64_t>(end) > *layout_.length) {
    throw IoError(Status::end_of_record,
                  fmt::format("end of record: the output needs {} characters or more, but {} has {}\n"
                              "write to a longer {}, or use a narrower format",
                              end, layout_.name, *layout_.length, layout_.count ? "variable" : "record"));
  }
  if (end > record_.size()) record_.resize(end, ' ');
  text.copy(&record_[column_], text.size());
  column_ = static_cast<std::int64_t>(end);
  end_of_last_put_ = end;
}

void RecordWriter::fill_skipped_columns() {
  if (column_ > static_cast<std::int64_t>(end_of_last_put_)) put("");
}

void RecordWriter::move_to(std::int64_t column) {
  column_ = std::max<std::int64_t>(column, 0);
}

void RecordWriter::require_record() const {
  if (!layout_.count || records_ < *layout_.count) return;
  throw IoError(Status::end_of_file,
                fmt::format("end of file: the statement starts record {}, but the internal file has only {}\n"
                            "give the format a descriptor for every item, and no '/'",
                            records_ + 1, *layout_.count));
}

void RecordWriter::next_record() {
  finish(true);
  require_record();
}

void RecordWriter::finish(bool advances) {
  if (layout_.length) {
    record_.resize(*layout_.length, ' ');
    if (!layout_.count || records_++ < *layout_.count) stream_ << record_;
    record_.clear();
  } else {
    // The next statement may still overwrite what lies to the right of the position.
    const std::size_t settled = advances ? record_.size() : end_of_last_put_;
    stream_ << record_.substr(0, settled) << (advances ? "\n" : "");
    record_.erase(0, settled);
    is_in_record_ = !advances;
  }
  column_ = 0;
  end_of_last_put_ = 0;
}

void RecordWriter::close_record(bool with_newline) {
  stream_ << record_ << (is_in_record_ && with_newline ? "\n" : "");
  record_.clear();
  is_in_record_ = false;
}

std::string_view RecordReader::rest() {
  if (bytes_fetched_ == 0) fetch();
  return std::string_view(record_).substr(std::min<std::size_t>(column_, record_.size()));
}

void RecordReader::end_record() {
  if (bytes_fetched_ == 0) fetch();
  bytes_fetched_ = 0;
  column_ = 0;
}

std::int64_t RecordReader::bytes_ahead() const {
  return bytes_fetched_ == 0 ? 0 : bytes_fetched_ - std::min(column_, std::ssize(record_));
}

bool RecordReader::is_cut_off() const {
  return !layout_.length && stream_.eof() && column_ >= std::ssize(record_);
}

void RecordReader::fetch() {
  record_.resize(layout_.length.value_or(0));
  if (layout_.length ? layout_.count == line_ || !stream_.read(record_.data(), *layout_.length)
                     : !std::getline(stream_, record_)) {
    throw IoError(Status::end_of_file, fmt::format("end of file: the READ needs more than {} holds\n"
                                                   "supply more input, or catch the end with IOSTAT= or END=",
                                                   layout_.name));
  }
  bytes_fetched_ = std::ssize(record_) + (stream_.eof() ? 0 : 1);
  if (++line_ == 1 && !layout_.length && record_.starts_with(byte_order_mark))
    record_.erase(0, byte_order_mark.size());
  if (!layout_.length && record_.ends_with('\r')) record_.pop_back();
}

std::string RecordReader::place() const {
  return layout_.length || !is_at_start_ ? layout_.name : fmt::format("line {} of {}", line_, layout_.name);
}

}  // namespace sf95c::sim::io
