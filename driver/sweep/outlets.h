#pragma once

// Where points go as they finish. All throw `Failure` if they cannot write.

#include <functional>
#include <memory>
#include <ostream>

#include "driver/report/sweep/layout.h"

namespace sf95c::driver {

class Outlet {
 public:
  virtual ~Outlet() = default;

  /// `place` is the point's among those of this command, from 0. One that it has already is passed over.
  virtual void add(std::size_t place, const report::Point& point) = 0;

  /// Some places may have stayed empty. The marks are by place, or there are none.
  virtual void finish(const std::vector<report::Marks>& marks) = 0;
};

/// A stream cannot be put in order later, so a point waits for those before it; and for the end, if it
/// `shows_marks`.
std::unique_ptr<Outlet> stream_outlet(std::ostream& stream, report::Layout layout, bool shows_marks);

/// A file that is whole after each point, and in order at the end. It starts with the `earlier` points, and
/// keeps those that are not of this command behind the others. No other sweep can write it meanwhile.
/// `on_taking` is called once that is certain, while the file is still as it was.
std::unique_ptr<Outlet> file_outlet(const std::string& path, report::Layout layout,
                                    const std::vector<report::Point>& earlier,
                                    const std::function<void()>& on_taking);

}  // namespace sf95c::driver
