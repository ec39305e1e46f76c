#include <fmt/format.h>

#include "core/isa/text/literal.h"
#include "core/isa/text/vocabulary.h"
#include "core/isa/text/writer.h"

namespace sf95c::isa::text {
namespace {

class KernelWriter {
 public:
  KernelWriter(const std::vector<KernelStream>& streams, const std::vector<Permutation>& permutations,
               const std::string& declaration, const std::string& clauses) {
    std::vector<std::string> list;
    for (const KernelStream& stream : streams) {
      streams_.add(stream.name);
      list.push_back(stream_kind_prefix(stream.kind) + (stream.is_output ? "out " : "in ") +
                     streams_.declaration(list.size()));
    }
    open(fmt::format("kernel {}({}){}", declaration, comma_list(list), clauses));
    for (std::size_t index = 0; index < permutations.size(); ++index) write(permutations[index], index);
  }

  void write(const std::vector<KernelStep>& steps) {
    for (const KernelStep& step : steps) {
      if (const auto* op = std::get_if<KernelOp>(&step)) {
        const std::string result = op->result == no_value ? "" : fmt::format("v{} = ", op->result);
        line(result + operation(*op, 'v'));
      } else {
        open(loop_head(std::get<KernelLoop>(step).trips));
        write(std::get<KernelLoop>(step).body);
        close();
      }
    }
  }

  void write(const Microcode& microcode) {
    std::vector<int> ends;
    auto loop = microcode.loops.begin();
    for (int index = 0; index < std::ssize(microcode.words); ++index) {
      for (; loop != microcode.loops.end() && loop->begin == index; ++loop) {
        open(loop_head(*loop));
        ends.push_back(loop->end);
      }
      line(fmt::format("word  # {}", index));
      for (const MicroOp& op : microcode.words[index].ops) line("  " + field(op));
      for (; !ends.empty() && ends.back() == index + 1; ends.pop_back()) close();
    }
  }

  std::string finish() {
    close();
    return std::move(text_);
  }

 private:
  void line(const std::string& text) { text_ += std::string(2 * depth_, ' ') + text + '\n'; }
  void open(const std::string& head) {
    line(head);
    ++depth_;
  }
  void close() {
    --depth_;
    line("end");
  }

  void write(const Permutation& permutation, std::size_t index) {
    std::vector<std::string> table;
    table.reserve(permutation.table.size());
    for (const int source : permutation.table) table.push_back(std::to_string(source));
    const bool is_table = permutation.kind == Permutation::Kind::table;
    line(fmt::format("permutation p{} {} {}", index, permutation_names.at(static_cast<int>(permutation.kind)),
                     is_table ? comma_list(table) : std::to_string(permutation.amount)));
  }

  std::string loop_head(const TripCount& trips) const {
    std::string text = trips.may_end ? "loop at_most " : "loop ";
    if (trips.source == TripCount::Source::argument) text += "argument ";
    text += trips.source == TripCount::Source::stream ? "stream " + streams_[trips.value]
                                                      : std::to_string(trips.value);
    if (trips.record_words != 1) text += fmt::format(" record {}", trips.record_words);
    return text + (trips.across_clusters ? " across" : " times");
  }

  std::string loop_head(const MicroLoop& loop) const {
    std::string text =
        fmt::format("{} interval {} stages {}", loop_head(loop.trips), loop.interval, loop.stages);
    if (loop.min_interval != 0) text += fmt::format(" min_interval {}", loop.min_interval);
    return loop.bound.empty() ? text : text + " bound " + quoted(loop.bound);
  }

  /// An operand is `prefix` and its number.
  std::string operation(const KernelOp& op, char prefix) const {
    const bool computes = op.action == Action::compute;
    std::string text(computes ? name_of(op.op) : action_names.at(static_cast<int>(op.action)));
    if (computes || op.action == Action::constant || op.type != Type::i32) {
      text += fmt::format(".{}", name_of(op.type));
    }
    const std::vector<std::string> list = operands(op, prefix);
    return list.empty() ? text : text + ' ' + comma_list(list);
  }

  std::vector<std::string> operands(const KernelOp& op, char prefix) const {
    const auto operand = [&](int index) { return fmt::format("{}{}", prefix, op.operands.at(index)); };
    const std::string number = std::to_string(static_cast<std::int64_t>(op.immediate));
    const std::string scratch =
        op.operands[0] == no_value ? number : fmt::format("{}[{}]", number, operand(0));
    switch (op.action) {
      case Action::constant: return {number_text({op.type, op.immediate}, op.type)};
      case Action::argument: return {number};
      case Action::cluster_number: return {};
      case Action::result: return {number, operand(0)};
      case Action::while_any: return {operand(0)};
      case Action::exchange: return {operand(0), 'p' + number};
      case Action::read: return {streams_[op.immediate]};
      case Action::write:
      case Action::read_if:
      case Action::read_at: return {streams_[op.immediate], operand(0)};
      case Action::write_if: return {streams_[op.immediate], operand(0), operand(1)};
      case Action::scratch_read: return {scratch};
      case Action::scratch_write: return {scratch, operand(1)};
      case Action::compute: break;
    }
    std::vector<std::string> list = {operand(0), operand(1), operand(2)};
    list.resize(operand_count(op.op));
    return list;
  }

  std::string field(const MicroOp& op) const {
    static_assert(no_register == no_value);
    std::string text = name_of(op.unit) + ": ";
    text += operation({op.action, op.op, op.type, no_value, op.registers, op.immediate}, 'r');
    std::vector<std::string> targets;
    targets.reserve(op.destinations.size() + 1);
    for (const LrfRegister& to : op.destinations) {
      targets.push_back(
          fmt::format("{}.{}[{}]", name_of(to.lrf.unit), input_names.at(to.lrf.input), to.number));
    }
    if (op.output_stream != no_stream) targets.push_back(streams_[op.output_stream]);
    if (!targets.empty()) text += " -> " + comma_list(targets);
    if (op.stage != 0) text += fmt::format(" stage {}", op.stage);
    return op.latency == 0 ? text : fmt::format("{} latency {}", text, op.latency);
  }

  Spellings streams_;
  std::string text_;
  int depth_ = 0;
};

}  // namespace

std::string graph_text(const KernelGraph& graph, const std::string& declaration, const std::string& at) {
  KernelWriter writer(graph.streams, graph.permutations, declaration,
                      fmt::format("{} values {}", at, graph.value_count));
  writer.write(graph.body);
  return writer.finish();
}

std::string microcode_text(const Microcode& microcode, const std::string& declaration,
                           const std::string& at) {
  KernelWriter writer(microcode.streams, microcode.permutations, declaration, at + " scheduled");
  writer.write(microcode);
  return writer.finish();
}

}  // namespace sf95c::isa::text
