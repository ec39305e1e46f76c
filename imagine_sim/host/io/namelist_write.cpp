#include <fmt/ranges.h>

#include "imagine_sim/host/io/namelist.h"
#include "imagine_sim/host/io/output_fields.h"

namespace sf95c::sim::io {
namespace {

/// gfortran's fields: those of a list, with the blanks moved or dropped.
std::string field_of(const Item& item, const Modes& modes, bool is_repeated) {
  std::string field = list_directed_field(item, modes);
  if (item.category == Category::character) return field;
  if (item.category == Category::real && !is_repeated) return field;
  const std::size_t blanks = field.find_first_not_of(' ');
  return field.substr(blanks) + std::string(item.category == Category::complex ? 0 : blanks, ' ');
}

std::string values_of(const std::vector<Item>& items, const Modes& modes) {
  std::string text;
  for (std::size_t first = 0, end = 0; first < items.size(); first = end) {
    while (end < items.size() && items[end].text() == items[first].text()) ++end;
    if (end > first + 1) text += fmt::format(" {}*", end - first);
    text += field_of(items[first], modes, end > first + 1);
    const bool is_bare =
        items[first].category == Category::character && modes.delimiter->empty() && end < items.size();
    text += is_bare ? "" : modes.decimal_comma ? ";" : ",";
  }
  return text;
}

void add_lines(const NamedObject& object, const std::string& before, const Modes& modes,
               std::vector<std::string>& lines) {
  if (object.parts.empty()) lines.push_back(before + object.name + "=" + values_of(object.items, modes));
  for (std::int64_t element = 0; !object.parts.empty() && element < object.size(); ++element) {
    std::vector<std::int64_t> subscripts;
    for (std::int64_t rest = element; const NamedObject::Bounds& each : object.shape) {
      subscripts.push_back(each.lower + rest % each.extent());
      rest /= each.extent();
    }
    const std::string chosen = subscripts.empty() ? "" : fmt::format("({})", fmt::join(subscripts, ","));
    for (const NamedObject& part : object.parts_of(element))
      add_lines(part, fmt::format("{}{}{}%", before, object.name, chosen), modes, lines);
  }
}

}  // namespace

void write_namelist(RecordWriter& file, const NamedObject& group, const Modes& modes, bool is_one_record) {
  Modes quoting = modes;
  quoting.delimiter = modes.delimiter.value_or("\"");
  std::vector<std::string> lines;
  for (const NamedObject& object : group.parts) add_lines(object, " ", quoting, lines);
  lines.emplace_back(" /");
  file.put("&" + group.name);
  for (const std::string& line : lines) {
    is_one_record ? file.put(" ") : file.next_record();
    file.put(line);
  }
  file.finish(true);
}

}  // namespace sf95c::sim::io
