#include "backend/plan/stream_program/print.h"

#include <fmt/format.h>

#include "backend/plan/stream_program/strips.h"
#include "core/ir/print.h"

namespace sf95c::stream {
namespace {

struct ProgramPrinter {
  const Program& program;
  Resources& resources;
  std::string& text;
  int depth = 0;

  std::string name(const ir::Expr& expr) const { return ir::to_string(expr, resources.source); }
  std::string name(Operand operand) const {
    const std::optional<isa::Constant>& value = program.registers[operand];
    return value ? name(ir::constant(value->type, value->bits)) : fmt::format("r{}", operand);
  }

  template <class... Parts>
  void line(fmt::format_string<Parts...> form, Parts&&... parts) {
    text += std::string(2UL * depth, ' ') + fmt::format(form, std::forward<Parts>(parts)...) + "\n";
  }

  void print(const Block& block, int indent = 1) {
    depth += indent;
    for (const Statement& each : block) std::visit(*this, each.what);
    depth -= indent;
  }

  void operator()(const isa::Compute& compute) {
    std::string operands = name(compute.operands[0]);
    for (int i = 1; i < isa::operand_count(compute.op); ++i) operands += ", " + name(compute.operands.at(i));
    line("{} = {} {}", name(compute.result), name_of(compute.op), operands);
  }

  void operator()(const Send& send) {
    constexpr std::array kinds = {"write_descriptor", "write_address_register",
                                  "write_argument",   "read_result",
                                  "read_length",      "load_stream",
                                  "load_microcode",   "run",
                                  "barrier"};
    const auto* transfer = std::get_if<isa::Transfer>(&send.what.instruction);
    std::string words =
        transfer != nullptr && transfer->is_store ? "store_stream" : kinds.at(send.what.instruction.index());
    if (send.call != nullptr) words += fmt::format(" kernel{}", resources.number_of(*send.call->kernel));
    for_each_operand(send.what.instruction,
                     [&](Operand each) { words += each != no_operand ? " " + name(each) : ""; });
    const auto clause = [&](const char* keyword, const std::vector<isa::Tag>& tags) {
      words += tags.empty() ? "" : keyword;
      for (const isa::Tag& tag : tags)
        words +=
            " " + resources.name_of(tag.name) + (tag.index != no_operand ? "[" + name(tag.index) + "]" : "");
    };
    clause("  tag", send.what.ordering.tags);
    clause("  after_issue", send.what.ordering.after_issue);
    clause("  after", send.what.ordering.after_completion);
    line("{}", words);
  }

  void operator()(const Read& read) { line("{} = {}", name(read.result), name(read.place)); }
  void operator()(const Write& write) { line("{} = {}", name(write.place), name(write.value)); }
  void operator()(const Locate& locate) {
    line("{} = &{} + {}", name(locate.result), resources.source.variables[locate.variable].name,
         locate.offset);
  }
  void operator()(const Assume& assume) { line("{} = {}", name(assume.result), name(assume.value)); }
  void operator()(const Estimate& /*unused*/) const {}
  void operator()(const Exit& exit) { line("exit if {}", name(exit.condition)); }
  void operator()(const Host& host) { line("host line {}", host.statements.front().location.line); }
  void operator()(const Iterations& part) {
    line("host iterations {} to {}", name(part.begin), name(part.end));
  }
  void operator()(const Checked& checked) { print(checked.body, 0); }

  void operator()(const If& test) {
    line("{} {}", test.when ? "if" : "unless", name(test.condition));
    print(test.body);
  }

  void operator()(const Loop& loop) {
    line("{} {} from {} to {} by {}", loop.strips ? "strips" : "repeat", name(loop.counter), name(loop.begin),
         name(loop.end), name(loop.step));
    print(loop.body);
  }

  void operator()(const Source& source) {
    for (const Block& block : source.blocks) {
      line("host {} of line {}",
           ir::is_loop(*source.stmt)        ? "loop"
           : &block == source.blocks.data() ? "if"
                                            : "else",
           source.stmt->location.line);
      print(block);
    }
  }

  void operator()(const Run& run) {
    line("loop{} of line {}", run.loop->id, run.loop->source->location.line);
    const Program strips = lower_strips(*run.loop, resources);
    ProgramPrinter{strips, resources, text, depth}.print(strips.body);
  }
};

}  // namespace

std::string to_string(const Program& program, Resources& resources) {
  std::string text;
  ProgramPrinter{program, resources, text}.print(program.body, 0);
  return text;
}

}  // namespace sf95c::stream
