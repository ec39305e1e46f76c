#include "driver/report/page/shell.h"

#include <fmt/format.h>

#include <algorithm>

#include "driver/report/version.h"

namespace sf95c::report {
namespace {

struct Asset {
  std::string_view name;
  std::string_view text;
};

constexpr std::array assets = {
#include "page_assets.inc"
};

std::string_view asset(std::string_view name) {
  return std::ranges::find(assets, name, &Asset::name)->text;
}

/// No text of a user's can end the element that holds the data. The scripts put it only in text nodes.
std::string inert(const Json& json) {
  std::string text;
  for (const char each : text_of(json)) text += each == '<' ? "\\u003c" : std::string(1, each);
  return text;
}

}  // namespace

std::string page_of(const Json& data, const std::vector<std::string_view>& scripts) {
  std::string code;
  for (const std::string_view name : scripts) code += asset(name);
  return fmt::format(fmt::runtime(asset("page.html")), fmt::arg("style", asset("page.css")),
                     fmt::arg("version", version()), fmt::arg("data", inert(data)), fmt::arg("script", code));
}

bool LimitedList::add(Json item) {
  const std::size_t bytes = inert(item).size() + 1;
  if (bytes > room_) {
    ++omitted_;
    return false;
  }
  room_ -= bytes;
  items_.push_back(std::move(item));
  return true;
}

}  // namespace sf95c::report
