#pragma once

// The column `data_files`: the files on which a point's run depended, as in "in.dat:5f3a09c1
// restart.dat:absent".

#include <map>
#include <optional>
#include <string>

namespace sf95c::driver {

/// Adds a file, as it is at this moment.
void add_data_file(const std::string& name, std::string& cell);

/// Compares cells with the files, each of which it reads once.
class DataFiles {
 public:
  /// The name of the first file that is not as the cell says.
  std::optional<std::string> changed_in(const std::string& cell);

 private:
  std::map<std::string, std::string> states_;
};

}  // namespace sf95c::driver
