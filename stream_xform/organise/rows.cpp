#include "stream_xform/organise/rows.h"

#include <fmt/format.h>

#include <algorithm>

#include "dc_matrix/layout.h"
#include "stream_xform/conditions.h"
#include "stream_xform/organise/row_kernel.h"
#include "stream_xform/organise/stages.h"

namespace sf95c::xform {
namespace {

using ir::Expr;
using isa::Dealing;

class RowPlanner {
 public:
  explicit RowPlanner(const Trial& trial)
      : trial_(trial),
        nest_(trial.nest),
        mapping_(trial.mapping),
        machine_(trial.context.machine),
        tiler_(trial),
        parts_(organise_rows(trial, tiler_)),
        calls_(tiler_.result.loop, parts_.reductions, trial.context, trial.first_register, trial.effort) {}

  Tiled run() {
    for (const Sheet& sheet : parts_.sheets) {
      streams_.push_back(add_buffer(sheet, tiler_.name_of(sheet.sites.front())));
      if (sheet.is_loaded) add_transfer(sheet, streams_.back());
    }
    for (const Stage& stage : parts_.stages) add_kernels(stage);
    for (std::size_t number = 0; number < parts_.sheets.size(); ++number) {
      if (parts_.sheets[number].is_stored) add_transfer(parts_.sheets[number], streams_[number]);
    }
    tiler_.order_transfers();
    tiler_.result.registers_used = calls_.registers_used();
    return std::move(tiler_.result);
  }

 private:
  bool has_rows() const { return mapping_.along != no_loop; }
  Expr width(const Box& box) { return tiler_.axis(mapping_.across).length + wide(box.high[0] - box.low[0]); }
  Expr rows(const Box& box) {
    return has_rows() ? tiler_.axis(mapping_.along).length + wide(box.high[1] - box.low[1]) : wide(1);
  }

  Expr pitch(const Sheet& sheet) {
    if (sheet.is_one_for_each_row) return wide(machine_.clusters.count);
    return round_up(width(sheet.box),
                    sheet.has_sub_streams ? machine_.block_words() : machine_.clusters.count);
  }

  struct Layout {
    Run words;
    Run records;
    Dealing dealing = Dealing::by_word;
  };

  Layout layout_of(const Sheet& sheet) {
    const Run across{mapping_.across, width(sheet.box)};
    if (sheet.pace > 1) return {{no_loop, (across.count - wide(1)) * wide(sheet.pace) + wide(sheet.fields)}};
    if (!has_rows())
      return {
          {no_loop, wide(sheet.fields)}, across, sheet.fields > 1 ? Dealing::by_record : Dealing::by_word};
    return {sheet.is_one_for_each_row ? Run{} : across,
            {mapping_.along, rows(sheet.box)},
            sheet.has_sub_streams ? Dealing::padded_to_blocks : Dealing::padded_to_rounds};
  }

  plan::Stream add_buffer(const Sheet& sheet, std::string name) {
    const auto [words, records, dealing] = layout_of(sheet);
    return tiler_.add_buffer(
        std::move(name), sheet.pace > 1 ? words.count : pitch(sheet) * rows(sheet.box) * wide(sheet.fields),
        tiler_.length_of(words.count, records.count, dealing), nest_.depth());
  }

  /// Where one subscript counts both loops, the corners of a box may lie outside the array.
  void require_corners(Form form, const Box& box) {
    std::vector<Loop> loops = nest_.loops;
    for (std::size_t side = 0; side < mapping_.order.size(); ++side) {
      const int loop = mapping_.order[side];
      loops[loop].trips = loops[loop].trips + wide(box.high.at(side) - box.low.at(side));
      for (std::size_t d = 0; d < form.offsets.size(); ++d)
        form.offsets[d] = form.offsets[d] + wide(box.low.at(side) * form.matrix[d][loop]);
    }
    for (const Expr& test : form.tests_of_bounds(loops, trial_.context.program))
      tiler_.result.condition = both(tiler_.result.condition, test);
  }

  void add_transfer(const Sheet& sheet, const plan::Stream& stream) {
    Form form = nest_.form(sheet.sites.front());
    if (!form.is_separable() && sheet.sites.size() > 1) require_corners(form, sheet.box);
    if (sheet.pace > 1 && sheet.is_loaded) {  // it takes in all that lies between its records
      tiler_.result.condition =
          both(tiler_.result.condition, dc::is_contiguous(trial_.context.program.variables[form.array]));
    }
    form.offsets[0] = form.offsets[0] + wide(sheet.first_field);
    std::vector<Expr> first = tiler_.origin();
    first[mapping_.across] = first[mapping_.across] + wide(sheet.box.low[0]);
    if (has_rows()) first[mapping_.along] = first[mapping_.along] + wide(sheet.box.low[1]);
    const auto [words, records, dealing] = layout_of(sheet);
    plan::Transfer transfer = tiler_.transfer(form, first, words, records, dealing);
    transfer.data = stream;
    transfer.is_store = sheet.is_stored;
    transfer.is_delayed = sheet.is_stored && keeps_halos(sheet);
    const auto step = static_cast<int>(tiler_.result.loop.steps.size());
    if (sheet.is_stored && sheet.box != Box{}) transfer.conflicts.push_back({plan::same_loop, step});
    tiler_.add_transfer(std::move(transfer), sheet.sites);
  }

  /// A load must see the old values where its box reaches back into strips that have been stored. Tells
  /// whether the store must therefore wait for the next strip's loads, and limits the axes so that this is
  /// enough.
  bool keeps_halos(const Sheet& stored) {
    std::array<std::int64_t, 2> back = {};
    bool reaches_sideways = false;
    for (const Sheet& loaded : parts_.sheets) {
      for (const Dependence& each : nest_.dependences) {
        if (!loaded.is_loaded || std::ranges::count(loaded.sites, each.load) == 0 ||
            std::ranges::count(stored.sites, each.store) == 0)
          continue;
        const std::optional<Vector> gap = distance(
            nest_.form(each.store), nest_.form(loaded.fields > 1 ? each.load : loaded.sites.front()));
        bool is_on_host = false;
        for (int loop = 0; loop < nest_.depth(); ++loop)
          is_on_host = is_on_host || (mapping_.is_host(loop) && gap.value()[loop] != 0);
        if (is_on_host) continue;
        const std::int64_t across = gap.value()[mapping_.across];
        back[0] = std::max(back[0], -across - loaded.box.low[0]);
        if (has_rows()) back[1] = std::max(back[1], -gap.value()[mapping_.along] - loaded.box.low[1]);
        reaches_sideways =
            reaches_sideways || across + loaded.box.low[0] != 0 || across + loaded.box.high[0] != 0;
      }
    }
    if (back[0] == 0 && back[1] == 0) return false;
    if (has_rows() && reaches_sideways) tiler_.axis(mapping_.across).freedom = plan::Axis::Freedom::whole;
    const std::int64_t reach = back.at(has_rows() ? 1 : 0);
    plan::Axis& innermost = tiler_.result.loop.axes.back();
    innermost.least = std::max(innermost.least, reach);
    return reach > 0;
  }

  void add_kernels(const Stage& stage) {
    RowTerms terms{width(stage.box), has_rows() ? rows(stage.box) : Expr{}};
    const Expr own_pitch = pitch({stage.box});
    for (const View& view : stage.views) {
      const Sheet& sheet = parts_.sheets[view.sheet];
      const bool has_spares = has_rows() && !sheet.is_one_for_each_row && pitch(sheet) != own_pitch;
      terms.streams.push_back(
          {sheet.is_one_for_each_row, sheet.pace > 1 ? 1 : sheet.fields, sheet.pace,
           has_spares ? (pitch(sheet) - own_pitch) / wide(machine_.clusters.count) : Expr{}});
    }
    const WorkList work(stage.body);
    std::map<NodeId, plan::Stream> between;
    split_into_kernels(work, machine_, [&](int begin, int end) {
      KernelDraft draft = build_row_kernel(stage.body, work, begin, end, terms, machine_, trial_.swizzles);
      const std::vector<Cargo> cargoes = draft.streams;
      for (std::size_t i = 0; i < cargoes.size(); ++i)
        draft.graph.streams[i].name = name_of(stage, cargoes[i]);
      plan::KernelCall call = calls_.call_of(std::move(draft));
      for (const Cargo cargo : cargoes) {
        if (cargo.kind != Cargo::Kind::node) {
          call.streams.push_back(stream_of(stage.views[cargo.number]));
          continue;
        }
        if (!between.contains(cargo.number))
          between[cargo.number] = add_buffer({stage.box}, name_of(stage, cargo));
        call.streams.push_back(between.at(cargo.number));
      }
      tiler_.result.loop.steps.emplace_back(std::move(call));
    });
  }

  plan::Stream stream_of(const View& view) {
    plan::Stream stream = streams_[view.sheet];
    stream.offset = pitch(parts_.sheets[view.sheet]) * wide(view.rows) + wide(view.words);
    stream.length = stream.length - stream.offset;
    return stream;
  }

  std::string name_of(const Stage& stage, Cargo cargo) const {
    if (cargo.kind == Cargo::Kind::node) return fmt::format("value{}", cargo.number);
    const View& view = stage.views[cargo.number];
    const std::string name = tiler_.name_of(parts_.sheets[view.sheet].sites.front());
    return parts_.sheets[view.sheet].has_sub_streams ? fmt::format("{} row {}", name, view.rows) : name;
  }

  const Trial& trial_;
  const Nest& nest_;
  const Mapping& mapping_;
  const Machine& machine_;
  Tiler tiler_;
  Stages parts_;
  CallBuilder calls_;
  std::vector<plan::Stream> streams_;  ///< The whole of each sheet.
};

}  // namespace

Tiled map_to_rows(const Trial& trial) {
  return RowPlanner(trial).run();
}

}  // namespace sf95c::xform
