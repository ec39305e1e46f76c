#include "imagine_sim/host/io/input_output.h"

#include <fmt/format.h>

#include <utility>
#include "imagine_sim/run_error.h"

namespace sf95c::sim::io {
namespace {

using Pending = InputOutput::Pending;

Direction direction_of(const Pending& pending) {
  return pending.word == "read" ? Direction::read : Direction::write;
}

bool is_transfer(const Pending& pending) {
  return pending.word == "read" || pending.word == "write";
}

bool is_formatted(const Pending& pending) {
  return pending.specifiers.word("form", {"FORMATTED", "UNFORMATTED"}) != "UNFORMATTED";
}

void require(bool holds, const Connection& file, std::string_view complaint,
             Status status = Status::option_conflict) {
  if (!holds) throw IoError(status, fmt::format("{} {}", file.description(), complaint));
}

void fail(Pending& pending, const IoError& error) {
  const bool at_end = error.status == Status::end_of_file;
  const bool at_end_of_record = error.status == Status::end_of_record;
  const bool is_caught = at_end             ? pending.catches_end_of_file
                         : at_end_of_record ? (pending.catches_errors && pending.catches_end_of_file) ||
                                                  pending.specifiers.number("eor")
                                            : pending.catches_errors;
  if (!is_caught) throw RunError(error.what());
  pending.status = error.status;
  const std::string_view message = error.what();
  pending.specifiers.answer("iomsg", at_end             ? "End of file"
                                     : at_end_of_record ? "End of record"
                                                        : message.substr(0, message.find('\n')));
  if (pending.writer != nullptr) pending.writer->finish(false);
  if (at_end && pending.connection != nullptr)
    pending.connection->has_met_end = pending.connection->properties.access == Access::sequential;
}

}  // namespace

template <class Work>
void InputOutput::attempt(Pending& pending, Work&& work) {
  try {
    if (pending.status == Status::ok) work();
  } catch (const IoError& error) {
    fail(pending, error);
  } catch (const std::filesystem::filesystem_error& error) {
    fail(pending, cannot_open(error.path1(), error.code().value()));
  }
}

Pending& InputOutput::begin(std::string word) {
  pending_.emplace_back().word = std::move(word);
  return pending_.back();
}

Pending& InputOutput::innermost() {
  if (pending_.empty()) throw RunError("no I/O statement is under way\ncall begin_write or begin_read first");
  return pending_.back();
}

void InputOutput::transfer(Direction direction, const Item& item) {
  Pending& pending = innermost();
  if (!is_transfer(pending) || direction != direction_of(pending)) {
    throw RunError(
        "this item goes the other way than its I/O statement\n"
        "use the read_ routines after begin_read, and the write_ routines after begin_write");
  }
  if (!pending.objects.empty()) {
    pending.objects.back().items.push_back(
        direction == Direction::read ? item : Item{item.category, pending.values.emplace_back(item.text())});
    return;
  }
  attempt(pending, [&] {
    if (item.category != Category::complex || !pending.format) return started(pending).transfer(item);
    for (const int part : {0, 1}) started(pending).transfer(item.part(part));
  });
}

void InputOutput::begin_object(NamedObject object) {
  innermost().objects.push_back(std::move(object));
}

void InputOutput::end_object() {
  std::vector<NamedObject>& objects = innermost().objects;
  const auto is_whole = [](const NamedObject& each) {
    return each.parts.empty() ? std::ssize(each.items) == each.size()
                              : each.size() > 0 && each.parts.size() % each.size() == 0;
  };
  if (objects.size() < 2 || !is_whole(objects.back()))
    throw RunError(
        "no whole object of a namelist ends here\ngive begin_object, and then an item for each element");
  objects[objects.size() - 2].parts.push_back(std::move(objects.back()));
  objects.pop_back();
}

int InputOutput::end() {
  Pending& pending = innermost();
  attempt(pending, [&] {
    if (!is_transfer(pending)) return act_on_file(pending);
    pending.objects.empty() ? started(pending).finish() : finish_namelist(pending);
  });
  if (pending.statement) pending.specifiers.answer("size", pending.statement->characters_read());
  const Status status = pending.status;
  pending_.pop_back();
  return static_cast<int>(status);
}

void InputOutput::finish() {
  try {
    units_.finish_writing();
  } catch (const IoError& error) {
    throw RunError(error.what());
  }
}

void InputOutput::connect(Pending& pending) {
  const Specifiers& given = pending.specifiers;
  const Direction direction = direction_of(pending);
  const bool reads = direction == Direction::read;
  Connection& file = units_.connected(given.number("unit").value_or(-1), direction, is_formatted(pending));
  if (!std::exchange(file.has_form, true)) file.properties.is_formatted = is_formatted(pending);
  const Connection::Properties& open = file.properties;
  require(reads ? open.can_read : open.can_write, file,
          reads ? "is not open for reading\nread from unit 5 or *, or OPEN with another ACTION="
                : "is not open for writing\nwrite to unit 6, 0 or *, or OPEN with another ACTION=",
          Status::bad_action);
  require(open.is_formatted == is_formatted(pending), file,
          open.is_formatted ? "is formatted\ngive the statement a format, or OPEN with FORM='UNFORMATTED'"
                            : "is unformatted\nleave out the format, or OPEN with FORM='FORMATTED'");
  const std::optional<std::int64_t> record = given.number("rec");
  const std::optional<std::int64_t> byte = given.number("pos");
  require(record.has_value() == (open.access == Access::direct), file,
          "takes REC= just if its access is direct\ncheck the ACCESS= of its OPEN");
  require(!byte || open.access == Access::stream, file, "takes no POS=\nOPEN it with ACCESS='STREAM'");
  require(record.value_or(1) > 0 && byte.value_or(1) > 0, file, "has no such position\nthey count from 1",
          Status::bad_option);
  std::optional<std::int64_t> position;
  if (byte) position = *byte - 1;
  if (record) position = (*record - 1) * *open.record_length;
  if (record && reads)
    require(*position < file.size(), file, "has no such record\nwrite it first", Status::bad_option);
  file.prepare(direction, position);
  pending.connection = &file;
  pending.modes = open.modes;
  if (open.is_formatted && reads) pending.reader = &file.reader();
  if (open.is_formatted && !reads) pending.writer = &file.writer();
}

void InputOutput::find_file(Pending& pending) {
  if (pending.internal_file) {
    const std::int64_t count = pending.specifiers.number("records").value_or(1);
    const Layout layout{"the internal file", count <= 0 ? 0 : std::ssize(*pending.internal_file) / count,
                        count};
    std::iostream& stream = pending.stream.emplace(&pending.buffer.emplace(*pending.internal_file));
    if (pending.word == "read") pending.reader = &pending.internal_reader.emplace(stream, layout);
    if (pending.word == "write") pending.writer = &pending.internal_writer.emplace(stream, layout);
  } else {
    connect(pending);
  }
  pending.modes = pending.specifiers.modes(pending.modes);
}

Statement& InputOutput::started(Pending& pending) {
  if (pending.statement) return *pending.statement;
  const bool advances = pending.specifiers.word("advance", {"YES", "NO"}) != "NO";
  if (!advances && !pending.format)
    throw IoError(Status::option_conflict, "list-directed I/O always advances\ngive ADVANCE='NO' a format");
  find_file(pending);
  if (pending.writer != nullptr) {
    pending.statement = pending.format
                            ? formatted_write(*pending.writer, *pending.format, pending.modes, advances)
                            : list_directed_write(*pending.writer, pending.modes);
  } else if (pending.reader != nullptr) {
    pending.statement = pending.format
                            ? formatted_read(*pending.reader, *pending.format, pending.modes, advances)
                            : list_directed_read(*pending.reader, pending.modes);
  } else {
    pending.statement = (pending.word == "read" ? unformatted_read : unformatted_write)(*pending.connection);
  }
  return *pending.statement;
}

void InputOutput::finish_namelist(Pending& pending) {
  find_file(pending);
  const bool is_one_record = pending.internal_file && !pending.specifiers.number("records");
  if (pending.writer != nullptr)
    write_namelist(*pending.writer, pending.objects.front(), pending.modes, is_one_record);
  if (pending.reader != nullptr) read_namelist(*pending.reader, pending.objects.front(), pending.modes);
}

void InputOutput::act_on_file(Pending& pending) {
  const std::string& word = pending.word;
  if (pending_.size() > 1 && (word == "open" || word == "close"))
    throw RunError(
        "a file is opened or closed while a READ or WRITE is under way\ncall the function before that "
        "statement");
  if (word == "open") return units_.open(pending.specifiers);
  if (word == "close") return units_.close(pending.specifiers);
  if (word == "inquire") return units_.inquire(pending.specifiers);
  const std::int64_t unit = pending.specifiers.number("unit").value_or(-1);
  if (word == "endfile" && units_.find(unit) == nullptr)
    units_.connected(unit, Direction::write, true).has_form = false;
  Connection* file = units_.find(unit);
  if (file == nullptr) return;
  if (word == "flush") return file->flush();
  require(file->properties.access != Access::direct, *file, "has direct access\nchoose a record with REC=");
  if (pending_.size() > 1)
    throw RunError(
        "a file is positioned while a READ or WRITE is under way\ncall the function before that statement");
  if (word == "rewind") return file->rewind();
  if (word == "backspace") return file->backspace();
  if (word != "endfile")
    throw RunError(fmt::format(
        "there is no statement '{}'\nuse open, close, inquire, rewind, backspace, endfile or flush", word));
  require(file->properties.can_write, *file,
          "is not open for writing\nOPEN with another ACTION=", Status::bad_action);
  file->end_file();
}

}  // namespace sf95c::sim::io
