#pragma once

#include <filesystem>
#include <fstream>
#include <optional>

#include "imagine_sim/host/io/buffers.h"
#include "imagine_sim/host/io/format.h"
#include "imagine_sim/host/io/item.h"
#include "imagine_sim/host/io/records.h"

namespace sf95c::sim::io {

enum class Access { sequential, direct, stream };

/// A file that is open on a unit, and the position in it. Anything here may throw `IoError`.
class Connection {
 public:
  struct Properties {
    std::string name;  ///< As the program gave it; empty for a scratch file.
    Access access = Access::sequential;
    bool is_formatted = true;
    bool can_read = true;
    bool can_write = true;
    std::optional<std::int64_t> record_length;
    Modes modes;
  };

  /// To a stream of the console; one of the two is null.
  Connection(std::string name, std::istream* input, std::ostream* output);

  /// To a file that exists. A recording gets all that was read, once the file is closed.
  Connection(Properties given, std::filesystem::path path, std::string* recording = nullptr);

  Connection(const Connection&) = delete;
  ~Connection();

  Properties properties;

  /// A READ has passed the end of a sequential file, and nothing has moved back since.
  bool has_met_end = false;
  std::string_view position_at_start = "ASIS";  ///< What INQUIRE says there.
  bool has_form = true;  ///< ENDFILE opens a unit without deciding whether it is formatted.

  const std::filesystem::path& path() const { return path_; }
  std::string description() const;

  /// Starts a READ or a WRITE, at that byte if one is given.
  void prepare(Direction direction, std::optional<std::int64_t> position);
  std::istream& input() { return *input_; }
  std::ostream& output() { return *output_; }
  RecordReader& reader();
  RecordWriter& writer();

  void rewind() {
    move_to(0);
    position_at_start = "REWIND";
  }
  void move_to(std::int64_t position);
  void backspace();
  void end_file();
  void flush();

  /// Ends the record that is being written, and a sequential file with it.
  void finish_writing();

  /// Whether a WRITE would be the first thing in the file.
  bool is_at_start() { return !is_writing_ && position() == 0; }

  // In bytes.
  std::int64_t position();
  std::int64_t size();

 private:
  Layout layout() const;
  std::int64_t start_of_record_before(std::int64_t position);
  void cut();

  std::filesystem::path path_;  ///< Empty on the console.
  std::fstream file_;
  std::string* recording_ = nullptr;
  RememberedInput remembered_{*file_.rdbuf()};
  std::istream remembering_{&remembered_};
  std::istream* input_ = &file_;
  std::ostream* output_ = &file_;
  std::optional<RecordReader> reader_;
  std::optional<RecordWriter> writer_;
  bool is_writing_ = false;
};

/// As gfortran words it, since programs print IOMSG=. The status is the system's number.
IoError cannot_open(const std::string& name, int error);

}  // namespace sf95c::sim::io
