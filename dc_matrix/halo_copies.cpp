#include "dc_matrix/halo_copies.h"

#include <algorithm>

#include "backend/plan/thresholds.h"
#include "core/ir/affine.h"
#include "dc_matrix/boxes.h"

namespace sf95c::dc {
namespace {

using ir::Expr;
using ir::wide;

/// Follows the boxes of each array that are images of its period.
class HaloTracker {
 public:
  HaloTracker(const std::map<Subscript, Period>& periods, const ir::Program& program, Solver& solver)
      : periods_(periods), program_(program), algebra_(solver) {
    for (const auto& entry : periods)
      algebra_.suppose(wide(plan::thresholds::ghost_zone_parts), entry.second.length);
  }

  /// Tells whether the step reads only images, and leaves only such.
  bool pass(const ir::Block& step) {
    is_sound_ = true;
    stale_.clear();
    for (const ir::Stmt& stmt : step) {
      const std::vector<Reference> references = region_of(program_, {&stmt, 1}).references;
      periods_copied_by(stmt, program_).empty() ? compute(references) : copy(references);
    }
    return has_boxes_ && is_sound_ && std::ranges::all_of(stale_, [&](const Stale& each) {
             return algebra_.is_covered({&each.box, 1}, each.mended);
           });
  }

 private:
  /// The target of a copy whose source was not all images, and what has been put right since.
  struct Stale {
    ir::VariableId array = ir::no_variable;
    Box box;
    std::vector<Box> mended;
  };

  const Period* period_of(const Reference& reference, std::size_t dimension) const {
    const auto found = periods_.find({reference.element.variable(), dimension});
    return found != periods_.end() ? &found->second : nullptr;
  }

  Box box_of(const Reference& reference) {
    Box box;
    const std::vector<Expr>& subscripts = reference.element.operands();
    has_boxes_ = has_boxes_ && subscripts.size() <= box.size();
    for (std::size_t d = 0; has_boxes_ && d < subscripts.size(); ++d) {
      box.at(d) = {extreme(subscripts[d], reference.nest, -1), extreme(subscripts[d], reference.nest, 1)};
      has_boxes_ = box.at(d).low && box.at(d).high;
    }
    return has_boxes_ ? box : Box{};
  }

  /// With the period in place of each periodic dimension that passes the test.
  template <class Test>
  Box in_period(Box box, const Reference& reference, const Test& test) const {
    for (std::size_t d = 0; d < box.size(); ++d) {
      if (const Period* period = period_of(reference, d); period != nullptr && test(d))
        box.at(d) = {period->first, period->last()};
    }
    return box;
  }

  Box in_period(const Box& box, const Reference& reference) const {
    return in_period(box, reference, [](std::size_t) { return true; });
  }

  bool is_image(const Box& box, const Reference& reference) {
    std::vector<Box> images = images_[reference.element.variable()];
    images.push_back(in_period(box, reference));
    return algebra_.is_covered({&box, 1}, images);
  }

  bool is_periodic(const Reference& reference) const {
    return std::ranges::any_of(
        periods_, [&](const auto& entry) { return entry.first.first == reference.element.variable(); });
  }

  void compute(const std::vector<Reference>& references) {
    for (const Reference& each : references) {
      if (!is_periodic(each)) continue;
      const Box box = box_of(each);
      if (!each.is_write) {
        is_sound_ = is_sound_ && is_image(box, each);
        continue;
      }
      std::erase_if(images_[each.element.variable()],
                    [&](const Box& image) { return !algebra_.are_apart(in_period(image, each), box); });
    }
  }

  /// Each assignment has its read, and then its write. A corner may be copied too early, and again later.
  void copy(const std::vector<Reference>& references) {
    std::vector<std::pair<Stale, std::optional<Box>>> targets;  // each with the part that is an image
    std::vector<Box> sources;
    for (std::size_t at = 0; at + 1 < references.size(); at += 2) {
      const Reference& read = references[at];
      const Reference& write = references[at + 1];
      const Box source = sources.emplace_back(box_of(read));
      const Box target = box_of(write);
      is_sound_ = is_sound_ && algebra_.are_apart(target, in_period(target, write));
      const auto is_alongside = [&](std::size_t d) {
        return ir::constant_difference(source.at(d).low, target.at(d).low) == 0;
      };
      const Box inner = in_period(target, write, is_alongside);
      std::optional<Box> image;
      if (algebra_.holds(target, inner) && is_image(in_period(source, read, is_alongside), read))
        image = inner;
      if (is_image(source, read)) image = target;
      targets.emplace_back(Stale{write.element.variable(), target}, image);
    }
    for (const auto& [target, image] : targets) {
      const auto meets_it = [&, &box = target.box](const Box& each) {
        return !algebra_.are_apart(each, box);
      };
      std::vector<Box>& images = images_[target.array];
      if (!image || !algebra_.holds(*image, target.box)) {
        std::erase_if(images, meets_it);
        is_sound_ = is_sound_ && std::ranges::none_of(sources, meets_it);
      }
      stale_.push_back(target);
      if (!image) continue;
      images.push_back(*image);
      for (Stale& each : stale_) {
        if (each.array == target.array) each.mended.push_back(*image);
      }
    }
  }

  const std::map<Subscript, Period>& periods_;
  const ir::Program& program_;
  BoxAlgebra algebra_;
  std::map<ir::VariableId, std::vector<Box>> images_;
  std::vector<Stale> stale_;
  bool has_boxes_ = true;
  bool is_sound_ = true;
};

}  // namespace

std::map<Subscript, Expr> periods_copied_by(const ir::Stmt& stmt, const ir::Program& program) {
  std::map<Subscript, Expr> periods;
  const auto does_more = [&](const ir::Stmt& each) {
    if (const auto* loop = each.as<ir::Do>()) return std::abs(loop->step.integer().value_or(0)) != 1;
    const auto* assign = each.as<ir::Assign>();
    if (assign == nullptr || !assign->value.is_element() ||
        assign->value.variable() != assign->target.variable())
      return true;
    bool crosses = false;
    for (std::size_t d = 0; d < assign->target.operands().size(); ++d) {
      const Expr distance =
          ir::tidy(ir::convert(assign->value.operands()[d] - assign->target.operands()[d], ir::Type::i64));
      const ir::Affine form = ir::affine_form(distance);
      if (distance.integer() == 0) continue;
      const bool is_forward = (form.terms.empty() ? form.constant : form.terms.front().coefficient) > 0;
      const Expr length = is_forward ? distance : ir::tidy(wide(0) - distance);
      const Expr& known = periods.try_emplace({assign->target.variable(), d}, length).first->second;
      if (ir::constant_difference(known, length) != 0 ||
          !ir::Changes(program, {&stmt, 1}).is_invariant(length) ||
          (length.is_constant() && length.integer() <= plan::thresholds::furthest_neighbour))
        return true;
      crosses = true;
    }
    return !crosses;
  };
  if (ir::find_stmt({&stmt, 1}, does_more) != nullptr) periods.clear();
  return periods;
}

bool keeps_its_halos(const ir::Block& step, const std::map<Subscript, Period>& periods,
                     const ir::Program& program, Solver& solver) {
  HaloTracker tracker(periods, program, solver);
  tracker.pass(step);
  return tracker.pass(step) && tracker.pass(step);
}

}  // namespace sf95c::dc
