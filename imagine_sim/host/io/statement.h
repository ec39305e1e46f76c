#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "imagine_sim/host/io/connection.h"

namespace sf95c::sim::io {

/// A READ or a WRITE that is under way. Anything here may throw `IoError`.
class Statement {
 public:
  virtual ~Statement() = default;
  virtual void transfer(const Item& item) = 0;
  virtual void finish() = 0;

  /// For SIZE=.
  virtual std::int64_t characters_read() const { return 0; }
};

using Started = std::unique_ptr<Statement>;

// These two take a complex item as two reals.
Started formatted_write(RecordWriter& file, std::string_view format, const Modes& modes, bool advances);
Started formatted_read(RecordReader& file, std::string_view format, const Modes& modes, bool advances);

Started list_directed_write(RecordWriter& file, const Modes& modes);
Started list_directed_read(RecordReader& file, const Modes& modes);

// In a sequential file, a record lies between two markers that hold its length, as gfortran writes them.
Started unformatted_write(Connection& file);
Started unformatted_read(Connection& file);
constexpr std::int64_t marker_bytes = 4;
std::optional<std::int64_t> read_marker(std::istream& file);

}  // namespace sf95c::sim::io
