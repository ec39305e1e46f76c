#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "imagine_sim/host/io/list_values.h"
#include "imagine_sim/host/io/namelist.h"

namespace sf95c::sim::io {
namespace {

using Items = std::vector<Item>;

bool is_in_name(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
}

std::string_view name_at(std::string_view text) {
  return text.substr(0, std::ranges::find_if_not(text, is_in_name) - text.begin());
}

class Reader {
 public:
  Reader(RecordReader& file, const NamedObject& group, const Modes& modes)
      : file_(file), group_(group), scanner_(file, modes, true) {}

  void run() {
    find_group();
    for (scanner_.accept_comma(); !is_at_end();) {
      if (!is_at_name())
        fail(fmt::format("'{}' is neither NAME= nor a value that has a place", file_.rest()));
      const std::size_t length = file_.rest().find('=');
      designator_ = in_capitals(file_.rest().substr(0, length));
      std::erase_if(designator_, [](char c) { return c == ' ' || c == '\t'; });
      file_.skip(length + 1);
      Items items;
      select(group_.parts, designator_, items);
      read_values(items);
    }
    if (!file_.rest().starts_with('/') && in_capitals(file_.rest().substr(1, 3)) != "END")
      fail(fmt::format("the group must end with / or &END, and not with '{}'", file_.rest()));
    file_.end_record();
  }

 private:
  [[noreturn]] void fail(const std::string& cause) const {
    throw IoError(Status::bad_value,
                  fmt::format("bad input: in {}, {}\ncorrect the input of the group {}, or catch "
                              "the error with IOSTAT= or ERR=",
                              file_.place(), cause, group_.name));
  }

  void find_group() {
    for (bool is_found = false; !is_found;) {
      const char mark = scanner_.next_non_blank();
      file_.skip(1);
      const std::string_view rest = file_.rest();
      is_found = (mark == '&' || mark == '$') &&
                 in_capitals(rest.substr(0, rest.find_first_of(" \t\r,;/!"))) == group_.name;
    }
    file_.skip(group_.name.size());
  }

  bool is_at_end() {
    return std::string_view("/&$").find(scanner_.next_non_blank()) != std::string_view::npos;
  }

  /// T is a value, and T = is a name.
  bool is_at_name() {
    if (std::isalpha(static_cast<unsigned char>(scanner_.next_non_blank())) == 0) return false;
    std::string_view rest = file_.rest();
    while (true) {
      rest.remove_prefix(name_at(rest).size());
      for (rest.remove_prefix(std::min(rest.find_first_not_of(" \t"), rest.size())); rest.starts_with('(');)
        rest.remove_prefix(
            std::min(rest.find_first_not_of(" \t", std::min(rest.find(')'), rest.size()) + 1), rest.size()));
      if (!rest.starts_with('%')) return rest.starts_with('=');
      rest.remove_prefix(1);
    }
  }

  /// A slash in a bare text, as in a path, would end the group. gfortran takes one only if a digit starts it.
  void require_quotes() const {
    if (file_.rest().find_first_of("'\",;0123456789") != 0)
      fail(fmt::format("the text for {} needs quotes: {}", designator_, file_.rest()));
  }

  void read_values(const Items& items) {
    for (std::size_t next = 0; !is_at_end() && !is_at_name(); scanner_.accept_comma()) {
      if (next == items.size()) {
        if (scanner_.next_non_blank() == ',') continue;
        fail(fmt::format("{} has no room for '{}'", designator_, file_.rest()));
      }
      if (items[next].category == Category::character) require_quotes();
      const std::size_t end = next + scanner_.scan(items[next]);
      if (end > items.size()) fail(fmt::format("a repeat count is too large for {}", designator_));
      for (; next < end; ++next) scanner_.assign(items[next]);
    }
  }

  struct Run {
    std::int64_t first = 0;
    std::int64_t last = 0;
    std::int64_t step = 1;
  };

  /// Takes one subscript or range, and the mark after it.
  Run take_run(std::string_view& text, NamedObject::Bounds bounds) const {
    const std::size_t end = std::min(text.find_first_of(",)"), text.size());
    const bool is_range = text.find(':') < end;
    std::istringstream parts(std::string(text.substr(0, end)));
    text.remove_prefix(std::min(end + 1, text.size()));
    Run run{bounds.lower, bounds.upper};
    for (std::int64_t* number : {&run.first, &run.last, &run.step}) {
      if (parts.peek() != ':' && !parts.eof()) parts >> *number;
      if (!parts.eof() && parts.get() != ':') parts.setstate(std::ios::badbit);
    }
    if (!is_range) run.last = run.first;
    if (parts.bad() || end == 0 || run.step == 0 || std::min(run.first, run.last) < bounds.lower ||
        std::max(run.first, run.last) > bounds.upper)
      fail(fmt::format("the subscripts of {} do not fit it", designator_));
    return run;
  }

  /// As in gfortran, values may run on from a single element to the end of each dimension.
  std::vector<std::int64_t> take_elements(const NamedObject& object, std::string_view& text) const {
    const bool has_subscripts = !object.shape.empty() && text.starts_with('(');
    const bool is_single =
        has_subscripts && text.find(':') == std::string_view::npos && text.find(')') + 1 == text.size();
    if (has_subscripts) text.remove_prefix(1);
    std::vector<std::int64_t> elements = {0};
    for (std::int64_t stride = 1; const NamedObject::Bounds& bounds : object.shape) {
      Run run = has_subscripts ? take_run(text, bounds) : Run{bounds.lower, bounds.upper};
      if (is_single) run.last = bounds.upper;
      std::vector<std::int64_t> more;
      for (std::int64_t i = run.first; run.step > 0 ? i <= run.last : i >= run.last; i += run.step) {
        for (const std::int64_t each : elements) more.push_back(each + (i - bounds.lower) * stride);
      }
      elements = std::move(more);
      stride *= bounds.extent();
    }

    return elements;
  }

  void select(std::span<const NamedObject> objects, std::string_view text, Items& items) const {
    const auto object = std::ranges::find(objects, name_at(text), &NamedObject::name);
    if (object == objects.end()) fail(fmt::format("{} is not in the group", designator_));
    text.remove_prefix(object->name.size());
    for (const std::int64_t element : take_elements(*object, text)) {
      if (object->parts.empty()) {
        items.push_back(substring(object->items.at(element), text));
      } else if (!text.empty()) {
        select(object->parts_of(element), text.substr(1), items);
      } else {
        for (const NamedObject& part : object->parts_of(element)) select({&part, 1}, part.name, items);
      }
    }
  }

  Item substring(const Item& item, std::string_view text) const {
    if (text.empty()) return item;
    if (item.category != Category::character || !text.starts_with('('))
      fail(fmt::format("there is no {}", designator_));
    text.remove_prefix(1);
    const Run run = take_run(text, {1, item.bytes()});
    return {item.category,
            item.storage.subspan(run.first - 1, std::max<std::int64_t>(run.last - run.first + 1, 0))};
  }

  RecordReader& file_;
  const NamedObject& group_;
  ListScanner scanner_;
  std::string designator_;
};

}  // namespace

void read_namelist(RecordReader& file, const NamedObject& group, const Modes& modes) {
  Reader(file, group, modes).run();
}

}  // namespace sf95c::sim::io
