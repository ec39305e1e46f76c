#include "driver/points_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "driver/failure.h"
#include "driver/report/sweep/layout.h"

namespace sf95c::driver {
namespace {

class PointsReader {
 public:
  explicit PointsReader(const ir::SourceFile& file) : file_(file) {}

  std::vector<SweptKey> read() {
    if (file_.text.find('\0') != std::string::npos)
      throw failure(Exit::bad_input,
                    fmt::format("{} is not text in UTF-8: it may be UTF-16, or a spreadsheet's own format\n"
                                "save it as CSV in UTF-8",
                                file_.name));
    for (report::CsvRow& row : report::rows_of_csv(file_.text)) {
      line_ = row.line;
      for (std::string& cell : row.cells) {
        cell.erase(0, cell.find_first_not_of(" \t"));
        cell.erase(cell.find_last_not_of(" \t") + 1);
      }
      while (!row.cells.empty() && row.cells.back().empty()) row.cells.pop_back();
      if (!row.cells.empty()) keys_.empty() ? read_heading(row.cells) : read_row(row.cells);
    }
    if (keys_.empty() || keys_.front().values.empty())
      throw failure(Exit::bad_input,
                    fmt::format("{} has no points\nwrite the keys in its first line, such as "
                                "srf.size,clusters.count, and then a line for each point",
                                file_.name));
    return keys_;
  }

 private:
  Failure refusal(const std::string& message) const {
    return {Exit::bad_input, error_text(message, {file_.name, line_})};
  }

  void read_heading(const std::vector<std::string>& names) {
    for (const std::string& name : names) {
      if (name.find_first_of(";\t") != std::string::npos)
        throw refusal("the columns are parted by semicolons or tabs\nsave the file with commas");
      if (name.empty())
        throw refusal(fmt::format(
            "column {} has no key\nname it, or remove it; pandas writes such a column unless index=False",
            keys_.size() + 1));
      if (const std::optional<std::string> objection = objection_to_key(name)) throw refusal(*objection);
      if (std::ranges::count(keys_, name, &SweptKey::key) > 0)
        throw refusal(fmt::format("there are two columns {}\nremove one", name));
      keys_.push_back({.key = name, .is_listed = true});
    }
  }

  void read_row(const std::vector<std::string>& cells) {
    if (cells.size() > keys_.size())
      throw refusal(
          fmt::format("this row has {} cells, and the heading has {}\nput a value with a comma in quotes",
                      cells.size(), keys_.size()));
    std::vector<Override> settings;
    for (const SweptKey& column : keys_) {
      if (settings.size() >= cells.size() || cells[settings.size()].empty())
        throw refusal(
            fmt::format("this row has no value for {}\ngive each row a value in every column", column.key));
      settings.push_back({column.key, value_of(column.key, cells[settings.size()])});
    }
    if (!seen_.insert(report::identity_of(settings)).second) return;
    for (std::size_t column = 0; column < keys_.size(); ++column)
      keys_[column].values.push_back(settings[column].value);
  }

  const ir::SourceFile& file_;
  int line_ = 0;
  std::vector<SweptKey> keys_;
  std::set<std::string> seen_;
};

}  // namespace

std::vector<SweptKey> read_points(const ir::SourceFile& file) {
  return PointsReader(file).read();
}

}  // namespace sf95c::driver
