#include "kernel_reuse/image.h"

#include <algorithm>

#include "backend/plan/footprint.h"
#include "backend/plan/thresholds.h"
#include "core/ir/affine.h"
#include "core/ir/conditions.h"
#include "core/ir/edit.h"
#include "kernel_reuse/in_place.h"
#include "kernel_reuse/relay.h"

namespace sf95c::reuse {
namespace {

using ir::both;
using ir::Expr;
using ir::Op;
using isa::Dealing;
using plan::Transfer;

Expr equal(const Expr& a, const Expr& b) {
  const std::optional<std::int64_t> gap = ir::constant_difference(a, b);
  return gap ? ir::integer(*gap == 0 ? 1 : 0) : ir::combine(Op::equal, a, b);
}

Expr first_element(ir::VariableId array, const ir::Program& program) {
  std::vector<Expr> subscripts;
  for (const ir::Dimension& each : program.variables[array].dimensions) subscripts.push_back(each.lower);
  return ir::read(array, program.variables[array].type, std::move(subscripts));
}

void order_against_others(Transfer& own_transfer, const plan::Conflict& own, plan::Region& region) {
  for (plan::StripLoop& other : region.loops) {
    for (int step = 0; step < std::ssize(other.steps); ++step) {
      auto* transfer = std::get_if<Transfer>(&other.steps[step]);
      if (transfer == nullptr || transfer->array() != own_transfer.array() ||
          (!own_transfer.is_store && !transfer->is_store))
        continue;
      transfer->conflicts.push_back(own);
      own_transfer.conflicts.push_back({other.id, step});
    }
  }
}

class Attachment {
 public:
  Attachment(const Image& image, Transfer& transfer, plan::StripLoop& loop, xform::Context& context)
      : image_(image),
        transfer_(transfer),
        loop_(loop),
        context_(context),
        block_(context.machine.block_words()),
        is_rectangle_(!xform::is_run(transfer)),
        width_(is_rectangle_ ? transfer.record_words : transfer.data.length) {
    const ImageShape& layout = image.layout;
    const Expr offset = words_before(transfer.base, context.program);
    if (layout.is_flat() || (!is_rectangle_ && spans_rows(transfer, loop))) {
      position_ = column_ = ir::tidy(offset - image.first * layout.width);
    } else {
      column_ = xform::words_along(transfer.base, 0, 1, context.program);
      position_ = ((offset - column_) / layout.width - image.first) * layout.pitch + column_;
    }
    column_ = ir::tidy(context.assumptions.settle(column_, *loop.source));
    if (is_rectangle_)
      pitch_ = round_up(
          width_, transfer.dealing == Dealing::padded_to_blocks ? block_ : context.machine.clusters.count);
    prepare_axes();
    if (fills_rows_) take_in_padding();
  }

  /// `may_view` is whether kernels may use the image in place, and `is_written` whether they then write it.
  /// False if it needs a relay that does not fit.
  bool make(const Expr& is_valid, bool may_view, bool is_written, const plan::Region& region) {
    const Expr kept = image_.rows * image_.layout.pitch;
    const Expr span = is_rectangle_ ? (transfer_.records - wide(1)) * image_.layout.pitch + width_ : width_;
    const Expr is_inside = both(
        is_valid, image_.holds_all ? ir::integer(1) : ir::combine(Op::less_equal, position_ + span, kept));
    const Expr touches =
        both(is_valid, image_.holds_all ? ir::integer(1) : ir::combine(Op::less, position_, kept));
    const Expr is_in_line = may_view ? in_line(is_written) : ir::integer(0);
    const Expr is_viewed = both(is_inside, is_in_line);
    transfer_.is_needed = ir::logical_not(is_inside);
    transfer_.kept_share = image_.likely_share;

    const Expr is_always_in_line = for_all_strips(is_in_line);
    const Expr relays = both(touches, ir::logical_not(is_viewed));
    if (relays.integer() != 0) {
      std::optional<plan::KernelCall> call = make_relay(relay_copy(kept), loop_, region, context_);
      if (!call) return false;
      transfer_.relay = {relays, std::move(*call), ir::logical_not(is_always_in_line), span};
    }
    plan::Buffer& buffer = loop_.buffers[transfer_.data.buffer];
    if (is_viewed.integer() == 0 || buffer.in_resident) return true;
    buffer.in_resident = {image_.resident, is_viewed, position_};
    const bool has_fixed_start =
        !loop_.coverage || loop_.coverage->begin.is_constant() ||
        assume(equal(in_source_terms(loop_.coverage->begin, loop_), wide(0))).is_constant();
    if (is_inside.integer() == 1 && has_fixed_start)
      buffer.words = ir::select(is_always_in_line, wide(0), ir::convert(buffer.words, ir::Type::i64));
    return true;
  }

 private:
  Expr assume(const Expr& condition) const { return context_.assumptions.assume(condition, *loop_.source); }

  bool moves_columns(const plan::Axis& axis) const {
    return ir::depends_on(context_.program, column_, axis.origin.variable());
  }

  /// Runs start on blocks if they can, and a store that has whole rows keeps them whole.
  void prepare_axes() {
    Expr widest = width_;
    for (const plan::Axis& axis : loop_.axes) widest = replaced(widest, axis.length, axis.end - axis.begin);
    for (plan::Axis& axis : loop_.axes) {
      if (!moves_columns(axis) || axis.freedom == plan::Axis::Freedom::fixed) continue;
      if (!is_rectangle_ && axis.crosses_clusters && !context_.wishes.points && !loop_.asked_points &&
          axis.most >= block_) {
        axis.unit = block_;
        axis.most = axis.most / block_ * block_;
      }
      fills_rows_ = is_rectangle_ && transfer_.is_store && axis.extent &&
                    assume(equal(widest, image_.layout.width)).integer() == 1;
      if (fills_rows_) axis.freedom = plan::Axis::Freedom::whole;
    }
  }

  /// A stream that passes over these rows later may read their padding, so the last row gets its own too.
  void take_in_padding() {
    const auto lengthen = [&](plan::Stream& stream) {
      if (stream.buffer == transfer_.data.buffer) stream.length = stream.length + pitch_ - width_;
    };
    for (plan::Step& step : loop_.steps) {
      auto* call = std::get_if<plan::KernelCall>(&step);
      if (call != nullptr) std::ranges::for_each(call->streams, lengthen);
      if (call == nullptr) lengthen(std::get<Transfer>(step).data);
    }
  }

  /// The column modulo a power of two, if that is the same in all strips.
  std::optional<std::int64_t> residue(std::int64_t modulus, bool hopes = false) const {
    const ir::Affine form = ir::affine_form(column_);
    for (const auto& [atom, coefficient] : form.terms) {
      const auto axis = std::ranges::find(loop_.axes, atom, &plan::Axis::origin);
      std::int64_t unit = 1;
      if (axis != loop_.axes.end() && (!axis->longest || axis->freedom == plan::Axis::Freedom::whole) &&
          axis->begin.integer().value_or(hopes ? 0 : 1) % modulus == 0) {
        if (axis->freedom == plan::Axis::Freedom::whole) continue;
        unit = axis->freedom == plan::Axis::Freedom::fixed ? axis->size : axis->unit;
      }
      if (coefficient * unit % modulus != 0) return std::nullopt;
    }
    return (form.constant % modulus + modulus) % modulus;
  }

  Expr lead() const {
    const std::optional<std::int64_t> known = residue(block_);
    return known ? wide(*known) : ir::combine(Op::remainder, column_, wide(block_));
  }

  Expr in_line(bool is_written) const {
    Expr starts_a_block = equal(lead(), wide(0));
    if (!is_rectangle_) return starts_a_block;
    const Expr has_rows = equal(pitch_, image_.layout.pitch);
    return both(starts_a_block, is_written ? both(has_rows, equal(width_, image_.layout.width)) : has_rows);
  }

  /// A condition on the sizes alone under which that one holds in every strip.
  Expr for_all_strips(Expr condition) const {
    if (!is_rectangle_ && condition.integer() != 0 && residue(block_, true) == 0) return ir::integer(1);
    for (const plan::Axis& axis : loop_.axes) {
      if (!moves_columns(axis) || condition.is_constant()) continue;
      condition =
          assume(replaced(replaced(condition, axis.origin, axis.begin), axis.length, axis.end - axis.begin));
      condition = both(condition, ir::combine(Op::greater_equal, axis.full,
                                              axis.extent ? wide(*axis.extent) : axis.end - axis.begin));
    }
    return plan::evaluate(condition, loop_, std::vector<std::int64_t>(loop_.axes.size(), 1)) ? condition
                                                                                             : ir::integer(0);
  }

  RelayCopy relay_copy(const Expr& kept) {
    const ImageShape& layout = image_.layout;
    RelayCopy copy{.is_store = transfer_.is_store,
                   .buffer = transfer_.data,
                   .lead = lead(),
                   .shift = residue(context_.machine.clusters.count),
                   .width = width_};
    Expr span;
    if (is_rectangle_) {
      copy.rows = transfer_.records;
      if (!image_.holds_all)
        copy.rows = ir::combine(Op::min, copy.rows, image_.rows - position_ / layout.pitch);
      copy.buffer_pitch = pitch_;
      copy.image_pitch = layout.pitch;
      span = fills_rows_ ? copy.rows * layout.pitch : (copy.rows - wide(1)) * layout.pitch + width_;
      if (!image_.holds_all) copy.buffer.length = (copy.rows - wide(1)) * pitch_ + width_;
    } else {
      span = copy.buffer.length = copy.width =
          image_.holds_all ? width_ : ir::combine(Op::min, width_, kept - position_);
    }
    copy.spares_rest = transfer_.is_store && (is_rectangle_ ? !fills_rows_ : copy.lead.integer() != 0);
    copy.image =
        stream_in(image_.resident, position_ - copy.lead, copy.lead + span, loop_.level_of(transfer_), loop_);
    return copy;
  }

  const Image& image_;
  Transfer& transfer_;
  plan::StripLoop& loop_;
  xform::Context& context_;
  std::int64_t block_;
  bool is_rectangle_;
  Expr width_;
  Expr pitch_;     ///< Of the buffer.
  Expr position_;  ///< Of the first word in the image.
  Expr column_;    ///< The same, but for whole blocks.
  bool fills_rows_ = false;
};

}  // namespace

/// A kernel writes the image in place only if the loop has done with those words. A delayed store then
/// waits for the kernels that read the next strip's halo there.
bool attach(const Image& image, const Expr& is_valid, plan::StripLoop& loop, const plan::Region& region,
            xform::Context& context) {
  std::vector<Transfer*> own;
  for (plan::Step& step : loop.steps) {
    auto* transfer = std::get_if<Transfer>(&step);
    if (transfer != nullptr && transfer->array() == image.layout.array) own.push_back(transfer);
  }
  for (Transfer* transfer : own) {
    const auto shares_buffer = [&](const Transfer* other) {
      return other->data.buffer == transfer->data.buffer;
    };
    const bool is_written = std::ranges::any_of(
        own, [&](const Transfer* other) { return other->is_store && shares_buffer(other); });
    const bool is_alone = std::ranges::all_of(own, [&](const Transfer* other) {
      return other->is_store || shares_buffer(other) ||
             (transfer->is_store && can_overwrite(*transfer, *other, loop));
    });
    const bool may_view = !is_written || (is_alone && !transfer->is_delayed());
    if (!Attachment(image, *transfer, loop, context).make(is_valid, may_view, is_written, region))
      return false;
    loop.stores_trail_kernels = loop.stores_trail_kernels || transfer->is_delayed();
  }
  for (const Transfer* transfer : loop.transfers()) {
    if (transfer->is_delayed() && loop.stores_trail_kernels)
      loop.buffers[transfer->data.buffer].least_depth = 2;
  }
  return true;
}

plan::Stream stream_in(int resident, const Expr& offset, const Expr& length, int level,
                       plan::StripLoop& loop) {
  loop.buffers.push_back({.name = "resident",
                          .words = wide(0),
                          .depth = 1,
                          .level = level,
                          .in_resident = plan::InResident{resident, ir::integer(1), offset}});
  return {static_cast<int>(loop.buffers.size()) - 1, length};
}

int add_image_transfer(const Image& image, bool is_store, const Expr& first_row, const Expr& rows,
                       plan::Region& region, xform::Context& context) {
  const ImageShape& layout = image.layout;
  const Expr start = first_element(layout.array, context.program);
  const int bytes = isa::size_of(start.type());
  plan::StripLoop loop{.id = context.loop_count++, .source = region.residents[image.resident].scope.data()};
  const std::int64_t unit = layout.is_flat() ? context.machine.block_words() : 1;
  const std::int64_t pieces = std::clamp<std::int64_t>(
      (rows * layout.width).integer().value_or(0) / plan::thresholds::shortest_image_piece, 1,
      std::max<std::int64_t>(std::min<std::int64_t>(context.machine.memory.address_generators,
                                                    rows.integer().value_or(1) / unit),
                             1));
  const auto start_of = [&](std::int64_t piece) {
    return piece == pieces ? rows : rows * wide(piece) / wide(pieces * unit) * wide(unit);
  };
  for (int piece = 0; piece < pieces; ++piece) {
    const Expr first = first_row + start_of(piece);
    const Expr count = start_of(piece + 1) - start_of(piece);
    Transfer own_transfer{
        .is_store = is_store,
        .data = stream_in(image.resident, first * layout.pitch, count * layout.pitch, 0, loop),
        .base = ir::address_of(start) + (image.first + first) * layout.width * wide(bytes),
        .stride = layout.width * wide(bytes),
        .record_words = layout.width,
        .element_bytes = bytes,
        .dealing = layout.is_flat() ? Dealing::by_word : Dealing::padded_to_blocks,
        .origins = {{start, {}}},
        .turn = piece > 0 ? plan::Transfer::Turn::later_piece : plan::Transfer::Turn::in_order,
        .records = count};
    if (is_store) own_transfer.conflicts.push_back({plan::same_loop, piece});
    order_against_others(own_transfer, {loop.id, piece}, region);
    loop.steps.emplace_back(std::move(own_transfer));
  }
  return region.loops.emplace_back(std::move(loop)).id;
}

}  // namespace sf95c::reuse
