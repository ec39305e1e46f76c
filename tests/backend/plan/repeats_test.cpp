// Plans that are written by hand, lowered, and then both simulated and predicted.

#include <gtest/gtest.h>

#include <regex>
#include <sstream>

#include "backend/codegen/generate.h"
#include "backend/plan/register_choice.h"
#include "backend/plan/srf_allocation.h"
#include "backend/plan/stream_program/control.h"
#include "backend/plan/stream_program/print.h"
#include "backend/time_model/region_time.h"
#include "backend/time_model/time_model.h"
#include "core/machine/presets.h"
#include "driver/pipeline.h"
#include "imagine_sim/simulate.h"
#include "sf95/front_end.h"

namespace sf95c {
namespace {

using ir::Expr;
using ir::wide;

constexpr int elements = 40000;
constexpr int strip_size = 1024;
constexpr int piece_size = 256;
constexpr int pieces = (elements + piece_size - 1) / piece_size;

/// The second loop runs downwards, so it reads only old values. Strips that run upwards must delay their
/// stores.
const char* const shift_and_square =
    "integer a(0:40000)\n"
    "do i = 0, 40000; a(i) = mod(i, 97); end do\n"
    "do i = 40000, 1, -1; a(i) = a(i-1) * a(i-1); end do\n"
    "k = 0; do i = 0, 40000; k = mod(3 * k + a(i), 10007); end do\n"
    "print *, k\n"
    "end\n";

class Repeats : public testing::Test {
 protected:
  struct Result {
    std::string output;
    sim::Statistics counted;
  };

  Repeats() {
    const ir::Block& body = program.procedures[program.main].body;
    loop.source = &*std::find_if(std::ranges::find_if(body, ir::is_loop) + 1, body.end(), ir::is_loop);
    loop.axes.push_back(
        {wide(0), wide(elements), scalar(), scalar(), scalar(), scalar(), elements, elements, strip_size});
    loop.buffers = {{"in", axis().length}, {"out", axis().length}};
  }

  Expr scalar() {
    return program.scalar(program.add({.name = "t", .type = ir::Type::i64, .is_temporary = true}));
  }
  const plan::Axis& axis() const { return loop.axes[0]; }

  static ir::Program translated(const char* text) {
    ir::Diagnostics diagnostics;
    std::vector<ir::SourceFile> files = {{"test.f95", text}};
    return sf95::translate(files, diagnostics).value();
  }

  void add_transfer(bool is_store, const Expr& offset, const Expr& length) {
    const auto array =
        std::ranges::find(program.variables, "a", &ir::Variable::name) - program.variables.begin();
    const Expr element =
        ir::read(static_cast<int>(array), ir::Type::i32, {axis().origin + offset + wide(is_store ? 1 : 0)});
    loop.steps.emplace_back(
        plan::Transfer{.is_store = is_store,
                       .data = {is_store ? 1 : 0, length, offset},
                       .base = ir::address_of(element),
                       .stride = wide(4),
                       .record_words = wide(1),
                       .origins = {{element}},
                       .turn = is_store ? plan::Transfer::Turn::delayed : plan::Transfer::Turn::in_order,
                       .records = length});
  }

  void add_kernel(const Expr& offset, const Expr& length) {
    loop.steps.emplace_back(plan::KernelCall{square, {{0, length, offset}, {1, length, offset}}});
  }

  /// The steps that `add` adds for a piece of the strip, for each piece.
  void in_pieces(const std::function<void(const Expr& offset, const Expr& length)>& add) {
    plan::Repeat repeat{
        static_cast<int>(loop.steps.size()), 0, scalar(), wide(0), axis().length, {}, scalar()};
    repeat.head.push_back({ir::Assign{
        repeat.step, ir::combine(ir::Op::min, axis().length - repeat.counter, wide(piece_size))}});
    add(repeat.counter, repeat.step);
    repeat.end_step = static_cast<int>(loop.steps.size());
    loop.repeats.push_back(repeat);
  }

  /// Each store waits for the loads before it.
  plan::Region planned() {
    for (plan::Step& step : loop.steps) {
      auto* transfer = std::get_if<plan::Transfer>(&step);
      if (transfer != nullptr && transfer->is_store) transfer->conflicts = {{plan::same_loop, 0}};
    }
    plan::Region region{.procedure = program.main, .statements = {loop.source, 1}, .loops = {loop}};
    region.covers.push_back({.statements = region.statements, .condition = ir::integer(1), .loops = {0}});
    plan::place_loops(region, machine);
    plan::choose_registers(region, machine);
    return region;
  }

  Result run(const plan::Plan& plan) {
    std::istringstream input;
    std::ostringstream output;
    const isa::Program generated =
        codegen::generate(program, plan, {program, machine}, codegen::Purpose::run);
    sim::Statistics counted =
        sim::simulate(generated, machine, {.check_streams = true}, {input, output, output}).statistics;
    return {output.str(), std::move(counted)};
  }

  /// It must print what the host does, move each word once each way, and take the time that is predicted.
  sim::Statistics verified() {
    const plan::Region region = planned();
    plan::Model model{program, machine};
    const plan::Forecast forecast = plan::forecast(region, region.statements, model);
    const Result result = run({region});
    EXPECT_EQ(result.output, run({}).output);
    const auto microcode =
        std::ssize(square->microcode.value().words) * machine.microcontroller.instruction_words;
    EXPECT_EQ(result.counted.memory_words - microcode, 2 * elements);
    EXPECT_NEAR(forecast.memory_words, 2 * elements, 1);
    EXPECT_NEAR(forecast.cycles / static_cast<double>(result.counted.regions.at(0).cycles()), 1, 0.05);
    return result.counted;
  }

  /// The first word of each line of the stream program that is a loop, a test, a transfer or a kernel call.
  std::string outline() {
    const plan::Region region = planned();
    stream::Resources resources(region, program, machine);
    std::istringstream text(to_string(stream::lower_control(region.statements, resources), resources));
    const std::regex wanted("^ *(strips|repeat|if|load_stream|store_stream|run)\\b");
    std::string lines = "\n";
    std::smatch found;
    for (std::string line; std::getline(text, line);)
      lines += std::regex_search(line, found, wanted) ? found.str() + "\n" : "";
    return lines;
  }

  std::shared_ptr<isa::Kernel> compiled_square() const {
    ir::Diagnostics diagnostics;
    std::vector<ir::SourceFile> files = {{"test.f95", "integer a(999), b(999)\nb = a * a\nend\n"}};
    return std::make_shared<isa::Kernel>(
        driver::compile(files, machine, {.direct = true}, diagnostics).program.value().kernels.at(0));
  }

  Machine machine = preset("imagine");
  ir::Program program = translated(shift_and_square);
  std::shared_ptr<isa::Kernel> square = compiled_square();
  plan::StripLoop loop;
};

TEST_F(Repeats, FillAndEmptyOneBufferBySeveralTransfers) {
  in_pieces([&](const Expr& offset, const Expr& length) { add_transfer(false, offset, length); });
  add_kernel(wide(0), axis().length);
  in_pieces([&](const Expr& offset, const Expr& length) { add_transfer(true, offset, length); });
  EXPECT_EQ(verified().kernels.at(0).calls, (elements + strip_size - 1) / strip_size);
  EXPECT_EQ(outline(), R"(
  strips
    if
      repeat
        load_stream
    if
      if
        repeat
          store_stream
    run
  if
    repeat
      store_stream
)");
}

TEST_F(Repeats, CountForEachTurnInTheClosedForm) {
  in_pieces([&](const Expr& offset, const Expr& length) { add_transfer(false, offset, length); });
  add_kernel(wide(0), axis().length);
  in_pieces([&](const Expr& offset, const Expr& length) { add_transfer(true, offset, length); });
  plan::Model model{program, machine};
  const double cycles = plan::demand_of(loop, {elements}, model).cycles;
  EXPECT_NEAR(cycles / static_cast<double>(run({planned()}).counted.regions.at(0).cycles()), 1, 0.1);
}

TEST_F(Repeats, ThatHoldAKernelAndADelayedStoreAreCutInTwo) {
  add_transfer(false, wide(0), axis().length);
  in_pieces([&](const Expr& offset, const Expr& length) {
    add_kernel(offset, length);
    add_transfer(true, offset, length);
  });
  EXPECT_EQ(verified().kernels.at(0).calls, pieces);
}

TEST_F(Repeats, OfLoadsAndKernelsNeedDelayedStoresToTrailThem) {
  in_pieces([&](const Expr& offset, const Expr& length) {
    add_transfer(false, offset, length);
    add_kernel(offset, length);
  });
  add_transfer(true, wide(0), axis().length);
  EXPECT_THROW(outline(), std::logic_error);
  loop.stores_trail_kernels = true;
  EXPECT_EQ(verified().kernels.at(0).calls, pieces);
}

TEST_F(Repeats, RunOutsideTheAxesThatDoNotMoveTheirBuffer) {
  // A strip of the first axis is loaded and stored in pieces, and a second axis walks through it.
  loop.axes[0].size = elements;
  loop.axes.push_back(
      {wide(0), wide(elements), scalar(), scalar(), scalar(), scalar(), elements, elements, strip_size});
  loop.buffers[0].depth = loop.buffers[1].depth = 1;
  machine.srf.size *= 4;
  in_pieces([&](const Expr& offset, const Expr& length) { add_transfer(false, offset, length); });
  add_kernel(loop.axes[1].origin, loop.axes[1].length);
  in_pieces([&](const Expr& offset, const Expr& length) { add_transfer(true, offset, length); });
  std::get<plan::Transfer>(loop.steps.back()).turn = plan::Transfer::Turn::in_order;
  verified();
  EXPECT_EQ(outline(), R"(
  strips
    repeat
      load_stream
    strips
      run
    repeat
      store_stream
)");
}

}  // namespace
}  // namespace sf95c
