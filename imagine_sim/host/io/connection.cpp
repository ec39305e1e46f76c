#include "imagine_sim/host/io/connection.h"

#include <fmt/format.h>

#include "imagine_sim/host/io/statement.h"

namespace sf95c::sim::io {

IoError cannot_open(const std::string& name, int error) {
  return {static_cast<Status>(error),
          fmt::format("Cannot open file '{}': {}\na name is taken from the folder in which sf95c runs", name,
                      std::generic_category().message(error))};
}

Connection::Connection(std::string name, std::istream* input, std::ostream* output)
    : properties{.name = std::move(name), .can_read = input != nullptr, .can_write = output != nullptr},
      input_(input),
      output_(output) {}

Connection::Connection(Properties given, std::filesystem::path path, std::string* recording)
    : properties(std::move(given)), path_(std::move(path)), recording_(recording) {
  if (recording_ != nullptr) input_ = &remembering_;
  file_.open(path_, std::ios::binary | std::ios::in | (properties.can_write ? std::ios::out : std::ios::in));
  if (!file_) throw cannot_open(properties.name, errno);
}

Connection::~Connection() {
  if (recording_ != nullptr) *recording_ = remembered_.text();
  try {
    finish_writing();
  } catch (const IoError&) {  // the run has already failed, or this was reported at its end
  }
}

std::string Connection::description() const {
  if (path_.empty()) return input_ != nullptr ? "standard input" : "standard output";
  return properties.name.empty() ? "a scratch file" : properties.name;
}

Layout Connection::layout() const {
  return {description(), properties.access == Access::direct ? properties.record_length : std::nullopt};
}

RecordReader& Connection::reader() {
  return reader_ ? *reader_ : reader_.emplace(*input_, layout(), position() <= 0);
}

RecordWriter& Connection::writer() {
  return writer_ ? *writer_ : writer_.emplace(*output_, layout());
}

void Connection::prepare(Direction direction, std::optional<std::int64_t> position) {
  if (position) move_to(*position);
  if (direction == Direction::read) {
    if (has_met_end) {
      throw IoError(Status::option_conflict, fmt::format("an earlier READ has already met the end of {}\n"
                                                         "stop reading once IOSTAT= is negative",
                                                         description()));
    }
    finish_writing();
    if (properties.access != Access::sequential) input_->clear();
  } else if (!is_writing_) {
    if (!path_.empty() && this->position() >= 0) move_to(this->position());
    is_writing_ = true;
  }
}

void Connection::finish_writing() {
  if (!is_writing_) return;
  is_writing_ = false;
  const bool is_sequential = properties.access == Access::sequential && !path_.empty();
  if (writer_) writer_->close_record(is_sequential);
  flush();
  if (is_sequential || (writer_ && properties.access == Access::stream)) cut();
  writer_.reset();
}

void Connection::flush() {
  if (output_ == nullptr || !output_->flush().bad() || path_.empty()) return;
  throw IoError(static_cast<Status>(EIO),
                fmt::format("cannot write to {}\nthe disk may be full", description()));
}

void Connection::cut() {
  std::error_code on_a_device;
  if (position() >= 0) std::filesystem::resize_file(path_, position(), on_a_device);
}

std::int64_t Connection::position() {
  if (input_ == nullptr) return 0;
  return input_->rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in) -
         std::streamoff(reader_ ? reader_->bytes_ahead() : 0);
}

std::int64_t Connection::size() {
  flush();
  std::error_code error;
  const auto bytes = static_cast<std::int64_t>(std::filesystem::file_size(path_, error));
  return error ? 0 : bytes;
}

void Connection::move_to(std::int64_t position) {
  finish_writing();
  reader_.reset();
  has_met_end = false;
  if (input_ == nullptr) return;
  input_->clear();
  input_->rdbuf()->pubseekpos(position, std::ios::in);
}

std::int64_t Connection::start_of_record_before(std::int64_t position) {
  if (!properties.is_formatted) {
    move_to(position - marker_bytes);
    return position - 2 * marker_bytes - read_marker(*input_).value_or(0);
  }
  constexpr std::int64_t step = 256;
  for (std::int64_t end = position - 1; end > 0; end -= step) {
    std::string part(std::min(step, end), ' ');
    move_to(end - std::ssize(part));
    input_->read(part.data(), std::ssize(part));
    if (const std::size_t last = part.rfind('\n'); last != std::string::npos)
      return end - std::ssize(part) + static_cast<std::int64_t>(last) + 1;
  }
  return 0;
}

void Connection::backspace() {
  finish_writing();
  const std::int64_t here = position() + (reader_ ? reader_->bytes_ahead() : 0);
  move_to(has_met_end || here <= 0 ? here : std::max<std::int64_t>(start_of_record_before(here), 0));
}

void Connection::end_file() {
  finish_writing();
  move_to(position());
  cut();
  has_met_end = properties.access == Access::sequential;
}

}  // namespace sf95c::sim::io
