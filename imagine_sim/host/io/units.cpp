#include "imagine_sim/host/io/units.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <limits>

namespace sf95c::sim::io {
namespace {

namespace fs = std::filesystem;

constexpr int error_unit = 0;
constexpr int input_unit = 5;
constexpr int output_unit = 6;
constexpr int first_new_unit = -10;

Connection::Properties properties_from(const Specifiers& given) {
  const std::string access = given.word("access", {"SEQUENTIAL", "DIRECT", "STREAM", "APPEND"});
  const std::string form = given.word("form", {"FORMATTED", "UNFORMATTED"});
  const std::string action = given.word("action", {"READ", "WRITE", "READWRITE"});
  Connection::Properties result{.access = access == "DIRECT"   ? Access::direct
                                          : access == "STREAM" ? Access::stream
                                                               : Access::sequential,
                                .can_read = action != "WRITE",
                                .can_write = action != "READ",
                                .record_length = given.number("recl"),
                                .modes = given.modes({})};
  result.is_formatted = form.empty() ? result.access == Access::sequential : form == "FORMATTED";
  if (result.record_length ? *result.record_length <= 0 : result.access == Access::direct)
    throw IoError(result.record_length ? Status::bad_option : Status::missing_option,
                  "this OPEN needs a RECL= above 0\ngive the bytes of one record");
  return result;
}

void describe(const Connection::Properties* open, const Specifiers& given) {
  const auto whether = [&](const char* keyword, bool holds, const char* unknown = "UNKNOWN") {
    given.answer(keyword, open == nullptr ? unknown : holds ? "YES" : "NO");
  };
  const Connection::Properties file = open != nullptr ? *open : Connection::Properties{};
  whether("sequential", file.access == Access::sequential);
  whether("direct", file.access == Access::direct);
  whether("stream", file.access == Access::stream);
  whether("formatted", file.is_formatted);
  whether("unformatted", !file.is_formatted);
  whether("read", file.can_read, "NO");
  whether("write", file.can_write, "NO");
  whether("readwrite", file.can_read && file.can_write, "NO");

  const auto tell = [&](const char* keyword, std::string_view word, bool applies = true) {
    given.answer(keyword, open != nullptr && applies ? word : "UNDEFINED");
  };
  const Modes& modes = file.modes;
  tell("access", file.access == Access::direct   ? "DIRECT"
                 : file.access == Access::stream ? "STREAM"
                                                 : "SEQUENTIAL");
  tell("form", file.is_formatted ? "FORMATTED" : "UNFORMATTED");
  tell("action", !file.can_write ? "READ" : file.can_read ? "READWRITE" : "WRITE");
  tell("blank", modes.blanks_are_zeros ? "ZERO" : "NULL", file.is_formatted);
  tell("decimal", modes.decimal_comma ? "COMMA" : "POINT", file.is_formatted);
  tell("delim",
       modes.delimiter == "'"    ? "APOSTROPHE"
       : modes.delimiter == "\"" ? "QUOTE"
                                 : "NONE",
       file.is_formatted);
  tell("pad", modes.pads ? "YES" : "NO", file.is_formatted);
  tell("sign", modes.plus_sign ? "PLUS" : "PROCESSOR_DEFINED", file.is_formatted);
  tell("position", "", false);
  given.answer("opened", open != nullptr);
  given.answer("named", !file.name.empty());
  if (!file.name.empty()) given.answer("name", file.name);
  given.answer("recl", open == nullptr ? -1
                       : file.access == Access::stream
                           ? -2
                           : file.record_length.value_or(std::numeric_limits<int>::max()));
}

void tell_position(Connection& file, const Specifiers& given) {
  const Connection::Properties& properties = file.properties;
  const std::int64_t size = file.size();
  const std::int64_t position = file.position();
  given.answer("size", size);
  if (properties.access == Access::stream) given.answer("pos", position + 1);
  if (properties.access == Access::direct) {
    given.answer("nextrec", (position + *properties.record_length - 1) / *properties.record_length + 1);
  } else {
    given.answer("position", position <= 0 ? file.position_at_start : position >= size ? "APPEND" : "ASIS");
  }
}

}  // namespace

Units::Units(const Console& console, Environment& environment)
    : environment_(environment), remembered_(*console.input.rdbuf()) {
  input_.tie(&console.output);  // a prompt appears before the program waits
  connections_.try_emplace(input_unit, "stdin", &input_, nullptr);
  connections_.try_emplace(output_unit, "stdout", nullptr, &console.output);
  connections_.try_emplace(error_unit, "stderr", nullptr, &console.error);
}

Connection* Units::find(std::int64_t unit) {
  const auto found = connections_.find(unit);
  return found == connections_.end() ? nullptr : &found->second;
}

std::map<std::int64_t, Connection>::iterator Units::find_file(const std::string& name) {
  const fs::path path = environment_.path_of(name, false);
  return std::ranges::find_if(connections_, [&](const auto& each) {
    std::error_code missing;
    return fs::equivalent(each.second.path(), path, missing);
  });
}

Connection& Units::connected(std::int64_t unit, Direction direction, bool is_formatted) {
  if (find(unit) == nullptr) {
    const std::string name = fmt::format("fort.{}", unit);
    if (direction == Direction::read) environment_.will_consult(name);
    const bool lacks_input = direction == Direction::read && !fs::exists(environment_.path_of(name, false));
    if (unit < 0 || lacks_input) {
      throw IoError(
          unit < 0 ? Status::bad_unit : Status::end_of_file,
          fmt::format(
              "unit {} is not open{}\nOPEN it first; standard input is unit {}, and standard output unit {}",
              unit, unit < 0 ? "" : ", and there is no file " + name, input_unit, output_unit));
    }
    connect(unit, {.name = name, .is_formatted = is_formatted}, {});
  }
  Connection& file = *find(unit);
  if (file.path().empty()) return file;
  if (direction == Direction::read) {
    environment_.will_consult(file.properties.name);
  } else if (file.properties.access == Access::sequential && file.properties.can_write &&
             file.is_at_start()) {
    environment_.will_replace(file.properties.name);
  }
  return file;
}

void Units::connect(std::int64_t unit, Connection::Properties properties, const Specifiers& given) {
  const std::string status = given.word("status", {"OLD", "NEW", "REPLACE", "SCRATCH", "UNKNOWN"});
  const std::string name = properties.name;
  fs::path path = status == "SCRATCH" ? environment_.new_scratch_path()
                                      : environment_.path_of(name, properties.can_write || status != "OLD");
  if (fs::is_other(path)) path = environment_.recorded_instead_of(path);
  if (status == "OLD" || status == "NEW" || !properties.can_write) environment_.will_consult(name);
  const bool exists = fs::exists(path);
  if (status == "REPLACE") environment_.will_replace(name);
  if (fs::is_directory(path)) throw cannot_open(name, EISDIR);
  if (status == (exists ? "NEW" : "OLD")) throw cannot_open(name, exists ? EEXIST : ENOENT);
  if (!exists && !properties.can_write && status != "NEW") throw cannot_open(name, ENOENT);
  if ((!exists || status == "REPLACE") && !std::ofstream(path)) throw cannot_open(name, errno);
  if (!given.texts.contains("action") && access(path.c_str(), W_OK) != 0) properties.can_write = false;
  connections_.try_emplace(unit, std::move(properties), path,
                           fs::is_other(path) ? environment_.new_recording() : nullptr);
}

void Units::open(const Specifiers& given) {
  std::int64_t unit = given.number("unit").value_or(first_new_unit);
  while (!given.number("unit") && connections_.contains(unit)) --unit;
  if (unit < 0 && given.number("unit") && find(unit) == nullptr)
    throw IoError(Status::bad_option,
                  fmt::format("there is no unit {}\nchoose one from 0 up, or use NEWUNIT=", unit));
  const bool is_scratch =
      given.texts.contains("status") && in_capitals(given.texts.at("status")) == "SCRATCH";
  const bool has_name = given.texts.contains("file");
  const std::string position = given.word("position", {"ASIS", "REWIND", "APPEND"});
  Connection::Properties properties = properties_from(given);
  if (!is_scratch) properties.name = has_name ? given.texts.at("file") : fmt::format("fort.{}", unit);

  const auto same = has_name ? find_file(properties.name) : connections_.find(unit);
  const bool is_open = same != connections_.end() && !is_scratch;
  if (is_open && same->first == unit) {
    same->second.properties.modes = given.modes(same->second.properties.modes);
  } else if (is_open && (properties.can_write || same->second.properties.can_write)) {
    throw IoError(Status::already_open, fmt::format("{} is already open on unit {}\nCLOSE that first",
                                                    properties.name, same->first));
  } else {
    close({.numbers = {{"unit", unit}}});
    connect(unit, std::move(properties), given);
  }
  Connection& file = *find(unit);
  if (position == "REWIND") file.rewind();
  if (position == "APPEND" ||
      (given.texts.contains("access") && in_capitals(given.texts.at("access")) == "APPEND")) {
    file.move_to(file.size());
    file.position_at_start = "APPEND";
  }
  given.answer("newunit", unit);
}

void Units::close(const Specifiers& given) {
  const bool deletes = given.word("status", {"KEEP", "DELETE"}) == "DELETE";
  const std::int64_t unit = given.number("unit").value_or(-1);
  Connection* file = find(unit);
  if (file == nullptr) return;
  file->finish_writing();
  const std::string& name = file->properties.name;
  if (!file->path().empty() && (deletes || name.empty())) {
    const fs::path path = name.empty() ? file->path() : environment_.path_of(name, true);
    if (fs::is_regular_file(path)) fs::remove(path);
    environment_.will_replace(name);
  }
  connections_.erase(unit);
}

void Units::inquire(const Specifiers& given) {
  const bool has_name = given.texts.contains("file");
  const std::int64_t unit = given.number("unit").value_or(-1);
  const auto found = has_name ? find_file(given.texts.at("file")) : connections_.find(unit);
  const bool is_open = found != connections_.end();
  describe(is_open ? &found->second.properties : nullptr, given);
  given.answer("number", is_open ? found->first : -1);
  given.answer("exist", is_open || unit >= 0);
  given.answer("nextrec", 0);
  given.answer("size", -1);
  if (is_open) {
    tell_position(found->second, given);
  } else if (has_name) {
    const fs::path path = environment_.path_of(given.texts.at("file"), false);
    environment_.will_consult(given.texts.at("file"));
    given.answer("exist", fs::exists(path));
    given.answer("named", 1);
    given.answer("name", given.texts.at("file"));
    if (fs::is_regular_file(path)) given.answer("size", static_cast<std::int64_t>(fs::file_size(path)));
  }
}

void Units::finish_writing() {
  for (auto& [unit, file] : connections_) file.finish_writing();
}

}  // namespace sf95c::sim::io
