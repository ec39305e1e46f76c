#pragma once

#include "driver/report/json_tree.h"

namespace sf95c::report {

/// A page with the data and those scripts of assets/. It asks for nothing else, and its policy allows nothing
/// else.
std::string page_of(const Json& data, const std::vector<std::string_view>& scripts);

/// A list that stops growing at a size, so that a page stays small whatever it is about.
class LimitedList {
 public:
  explicit LimitedList(std::size_t bytes) : room_(bytes) {}

  /// Tells whether it has fitted.
  bool add(Json item);

  /// The items, and how many are left out.
  Json json() const { return {{"items", items_}, {"omitted", omitted_}}; }

 private:
  std::size_t room_;
  Json items_ = Json::array();
  int omitted_ = 0;
};

}  // namespace sf95c::report
