#pragma once

#include <map>

#include "imagine_sim/host/io/buffers.h"
#include "imagine_sim/host/io/connection.h"
#include "imagine_sim/host/io/specifiers.h"
#include "imagine_sim/simulate.h"

namespace sf95c::sim::io {

/// Which file is open on which unit. Anything here may throw `IoError`.
class Units {
 public:
  Units(const Console& console, Environment& environment);

  /// Null if the unit is not open.
  Connection* find(std::int64_t unit);

  /// One that is not open is connected to the file fort.N, as in gfortran.
  Connection& connected(std::int64_t unit, Direction direction, bool is_formatted);

  void open(const Specifiers& given);
  void close(const Specifiers& given);
  void inquire(const Specifiers& given);
  void finish_writing();

 private:
  void connect(std::int64_t unit, Connection::Properties properties, const Specifiers& given);
  std::map<std::int64_t, Connection>::iterator find_file(const std::string& name);

  Environment& environment_;
  RememberedInput remembered_;
  std::istream input_{&remembered_};
  std::map<std::int64_t, Connection> connections_;
};

}  // namespace sf95c::sim::io
