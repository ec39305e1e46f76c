#include <fmt/format.h>

#include <limits>

#include "imagine_sim/host/io/statement.h"

namespace sf95c::sim::io {
namespace {

class UnformattedWrite : public Statement {
 public:
  explicit UnformattedWrite(Connection& file) : file_(file), access_(file.properties.access) {}

  void transfer(const Item& item) override {
    record_ += item.text();
    const std::int64_t most =
        access_ == Access::direct ? *file_.properties.record_length : std::numeric_limits<int>::max();
    if (access_ == Access::stream || std::ssize(record_) <= most) return;
    throw IoError(Status::long_record,
                  fmt::format("a record of {} holds only {} bytes\nwrite fewer items at once",
                              file_.description(), most));
  }

  void finish() override {
    if (access_ == Access::direct) record_.resize(*file_.properties.record_length);
    const auto length = static_cast<std::int32_t>(record_.size());
    const std::string_view marker(reinterpret_cast<const char*>(&length),
                                  access_ == Access::sequential ? marker_bytes : 0);
    file_.output() << marker << record_ << marker;
  }

 private:
  Connection& file_;
  Access access_;
  std::string record_;
};

class UnformattedRead : public Statement {
 public:
  explicit UnformattedRead(Connection& file) : file_(file), access_(file.properties.access) {
    if (access_ == Access::direct) left_ = *file.properties.record_length;
    if (access_ != Access::sequential) return;
    const std::optional<std::int64_t> length = read_marker(file.input());
    if (!length) fail_at_end();
    left_ = *length;
    if (left_ < 0) fail_as_corrupt();
  }

  void transfer(const Item& item) override {
    if (item.bytes() > left_) {
      finish();
      throw IoError(Status::short_record, fmt::format("the READ needs more than this record of {} holds\n"
                                                      "read it with the list that wrote it",
                                                      file_.description()));
    }
    left_ -= item.bytes();
    if (file_.input().read(item.storage.data(), item.bytes())) return;
    access_ == Access::sequential ? fail_as_corrupt() : fail_at_end();
  }

  void finish() override {
    if (access_ == Access::sequential) file_.input().ignore(left_ + marker_bytes);
  }

 private:
  [[noreturn]] void fail_at_end() const {
    throw IoError(Status::end_of_file, fmt::format("end of file: the READ needs more than {} holds\n"
                                                   "catch the end with IOSTAT= or END=",
                                                   file_.description()));
  }

  [[noreturn]] void fail_as_corrupt() const {
    throw IoError(Status::corrupt_file,
                  fmt::format("{} is not made of unformatted records\n"
                              "read plain bytes with ACCESS='STREAM', and text with a format",
                              file_.description()));
  }

  Connection& file_;
  Access access_;
  std::int64_t left_ = std::numeric_limits<std::int64_t>::max();
};

}  // namespace

std::optional<std::int64_t> read_marker(std::istream& file) {
  std::int32_t length = 0;
  if (!file.read(reinterpret_cast<char*>(&length), marker_bytes)) return std::nullopt;
  return length;
}

Started unformatted_write(Connection& file) {
  return std::make_unique<UnformattedWrite>(file);
}

Started unformatted_read(Connection& file) {
  return std::make_unique<UnformattedRead>(file);
}

}  // namespace sf95c::sim::io
