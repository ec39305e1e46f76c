#include "core/isa/text/writer.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/isa/text.h"
#include "core/isa/text/literal.h"
#include "core/isa/text/vocabulary.h"

namespace sf95c::isa {
namespace text {
namespace {

/// Whether the reader could take the name for a number, a register or the lack of a name.
bool is_reserved(const std::string& name) {
  const bool is_register =
      name.size() > 1 && name[0] == 'r' && name.find_first_not_of("0123456789", 1) == std::string::npos;
  return is_register || name == "inf" || name == "nan" || name == "none" || name == "here";
}

std::string data_text(const Data& data, const std::string& declaration) {
  constexpr std::size_t bytes_per_line = 64;
  std::string text = fmt::format("data {} i8[{}] at {}", declaration, data.bytes, data.address);
  for (std::size_t start = 0; start < data.initial.size(); start += bytes_per_line) {
    text += (start == 0 ? " = " : ",\n    ") +
            quoted(std::string_view(data.initial).substr(start, bytes_per_line));
  }
  return text + '\n';
}

std::string loop_text(const SourceLoop& loop, std::size_t index, const ProgramSpellings& spellings) {
  const auto clause = [&](const char* keyword, const std::vector<Place>& places) {
    std::vector<std::string> texts(places.size());
    std::ranges::transform(places, texts.begin(), [&](Place each) { return spellings.place(each); });
    return places.empty() ? "" : fmt::format(" {}({})", keyword, comma_list(texts));
  };
  return fmt::format("loop loop{} at {}{}{}\n", index, spellings.place(loop.place),
                     clause("fused", loop.fused), clause("inside", loop.inside));
}

std::string region_text(const Region& region, std::size_t index, const ProgramSpellings& spellings) {
  std::string text =
      fmt::format("region region{} at {} to {}", index, spellings.place(region.place), region.last_line);
  if (region.predicted_cycles) text += fmt::format(" predicted {}", *region.predicted_cycles);
  if (region.predicted_runs != 1) text += fmt::format(" runs {}", region.predicted_runs);
  for (const StepRate& rate : region.step_rates)
    text += fmt::format(" plus {} per {} of {}", rate.cycles, rate.calls, spellings.kernels[rate.kernel]);
  text += '\n';
  for (const StripLoop& loop : region.strip_loops) {
    std::vector<std::string> shape;
    std::vector<std::string> kernels;
    for (const std::int64_t extent : loop.shape) shape.push_back(std::to_string(extent));
    for (const int kernel : loop.kernels) kernels.push_back(spellings.kernels[kernel]);
    text += fmt::format("  strip at {} size {} words {} shape({}) limited_by {} kernels({})",
                        spellings.place(loop.place), loop.size, loop.words, comma_list(shape),
                        quoted(loop.limited_by), comma_list(kernels));
    if (loop.source) text += fmt::format(" of loop{}", *loop.source);
    for (const auto& [what, lacks] : loop.sacrifices)
      text += fmt::format(" sacrifice {} lacks {}", quoted(what), quoted(lacks));
    text += '\n';
  }
  return text + "end\n";
}

ProgramSpellings spell(const Program& program) {
  ProgramSpellings spellings;
  for (const std::string& file : program.files) spellings.files.add(file);
  for (const std::string& tag : program.tags) spellings.tags.add(tag);
  for (const Data& data : program.data) spellings.data.add(data.name);
  for (const Kernel& kernel : program.kernels) spellings.kernels.add(kernel.name);
  for (const Procedure& procedure : program.procedures) spellings.procedures.add(procedure.name);
  return spellings;
}

}  // namespace

void Spellings::add(const std::string& real_name) {
  std::string name = real_name.substr(real_name.find_last_of('/') + 1);
  std::ranges::replace_if(
      name, [](char character) { return !is_name_character(character); }, '_');
  if (name.empty() || name[0] <= '9' || is_reserved(name)) name.insert(0, 1, '_');
  while (!taken_.insert(name).second) name += fmt::format("_{}", spellings_.size());
  spellings_.push_back(name);
  declarations_.push_back(name == real_name ? name : fmt::format("{} named {}", name, quoted(real_name)));
}

std::string ProgramSpellings::place(Place place) const {
  return place == Place{} ? "none" : fmt::format("{}:{}", files[place.file], place.line);
}

std::string comma_list(const std::vector<std::string>& items) {
  std::string text;
  for (const std::string& item : items) text.append(&item == items.data() ? "" : ", ").append(item);
  return text;
}

}  // namespace text

namespace {

void add_declarations(const Program& program, std::string& result) {
  const text::ProgramSpellings spellings = text::spell(program);
  for (std::size_t index = 0; index < program.files.size(); ++index) {
    result += fmt::format("source {}\n", spellings.files.declaration(index));
  }
  for (std::size_t index = 0; index < program.tags.size(); ++index) {
    result += fmt::format("tag {}\n", spellings.tags.declaration(index));
  }
  for (std::size_t index = 0; index < program.data.size(); ++index) {
    result += text::data_text(program.data[index], spellings.data.declaration(index));
  }
  for (std::size_t index = 0; index < program.kernels.size(); ++index) {
    const Kernel& kernel = program.kernels[index];
    const std::string& declaration = spellings.kernels.declaration(index);
    const std::string at = " at " + spellings.place(kernel.place);
    result += '\n' + (kernel.microcode ? text::microcode_text(*kernel.microcode, declaration, at)
                                       : text::graph_text(kernel.graph.value(), declaration, at));
  }
  for (std::size_t index = 0; index < program.loops.size(); ++index) {
    result += (index == 0 ? "\n" : "") + text::loop_text(program.loops[index], index, spellings);
  }
  for (std::size_t index = 0; index < program.regions.size(); ++index) {
    result += '\n' + text::region_text(program.regions[index], index, spellings);
  }
  for (int index = 0; index < std::ssize(program.procedures); ++index) {
    result.append("\n").append(text::procedure_text(program, index, spellings));
  }
  result += fmt::format("\nmain {}\n", spellings.procedures[program.main]);
}

}  // namespace

std::string to_text(const Program& program) {
  std::string result = fmt::format("stream {}\n\n", text::format_version);
  add_declarations(program, result);
  for (const Program& counting : program.counting) add_declarations(counting, result += "\ncounting\n\n");
  return result;
}

std::string graph_to_text(const Kernel& kernel) {
  text::Spellings names;
  names.add(kernel.name);
  return text::graph_text(kernel.graph.value(), names.declaration(0), "");
}

}  // namespace sf95c::isa
