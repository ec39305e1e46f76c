#include "stream_xform/rewrite/jumps.h"

#include <algorithm>
#include <set>

#include "core/ir/edit.h"
#include "core/ir/walk.h"

namespace sf95c::xform {
namespace {

using ir::Block;
using ir::Stmt;
using Labels = std::set<ir::LabelId>;

Labels targets_in(ir::Statements statements) {
  Labels targets;
  ir::for_each_stmt(statements, [&](const Stmt& stmt) {
    if (const auto* jump = stmt.as<ir::Jump>()) targets.insert(jump->target);
  });
  return targets;
}

bool jumps_to(const Stmt& stmt, ir::LabelId label) {
  return stmt.as<ir::Jump>() != nullptr && stmt.as<ir::Jump>()->target == label;
}

/// Of an IF without an ELSE whose last statement is a jump; or null.
const ir::Jump* final_jump(const Stmt& stmt) {
  const auto* test = stmt.as<ir::If>();
  const bool has_one_branch = test != nullptr && test->else_body.empty() && !test->then_body.empty();
  return has_one_branch ? test->then_body.back().as<ir::Jump>() : nullptr;
}

/// Whether a jump from outside the statements [begin, end) of the block lands among them.
bool is_entered(const Block& block, std::size_t begin, std::size_t end) {
  Labels targets = targets_in(std::span(block).first(begin));
  targets.merge(targets_in(std::span(block).subspan(end)));
  return std::any_of(block.begin() + begin, block.begin() + end, [&](const Stmt& stmt) {
    return stmt.as<ir::Label>() != nullptr && targets.contains(stmt.as<ir::Label>()->id);
  });
}

Block take(Block& block, std::size_t begin, std::size_t end) {
  Block taken(std::make_move_iterator(block.begin() + begin), std::make_move_iterator(block.begin() + end));
  block.erase(block.begin() + begin, block.begin() + end);
  return taken;
}

void retarget(Block& block, ir::LabelId from, ir::LabelId to) {
  for (Stmt& stmt : block) {
    if (jumps_to(stmt, from)) stmt.what = ir::Jump{to};
    for (Block* inner : ir::blocks_of(stmt)) retarget(*inner, from, to);
  }
}

/// From the label at `at` to the last statement that jumps back to it. One that only the host can run is left
/// alone.
void make_loop(Block& block, std::size_t at, ir::Procedure& procedure) {
  const ir::LabelId top = block[at].as<ir::Label>()->id;
  std::size_t end = block.size();
  while (end > at + 1 && !targets_in({&block[end - 1], 1}).contains(top)) --end;
  const auto needs_host = [](const Stmt& each) {
    return each.as<ir::CallRoutine>() != nullptr && !ir::is_check(each);
  };
  if (end == at + 1 || is_entered(block, at + 1, end) ||
      ir::find_stmt(std::span(block).subspan(at, end - at), needs_host) != nullptr)
    return;
  Block body = take(block, at + 1, end);
  const ir::Location location = body.front().location;
  const ir::LabelId next = procedure.label_count++;
  const ir::LabelId after = procedure.label_count++;
  const Stmt leave{ir::Jump{after}, body.back().location, true};
  if (const ir::Jump* jump = final_jump(body.back()); jump != nullptr && jump->target == top) {
    auto& test = std::get<ir::If>(body.back().what);
    test.else_body = {leave};
    std::ranges::move(take(test.then_body, 0, test.then_body.size()), std::back_inserter(body));
  } else if (!jumps_to(body.back(), top)) {
    body.push_back(leave);
  }
  retarget(body, top, next);
  body.push_back({ir::Label{next}, location, true});
  block.insert(block.begin() + at + 1,
               {{ir::Forever{std::move(body)}, location}, {ir::Label{after}, location, true}});
}

/// What the IF at `at` skips becomes its ELSE.
void make_branch(Block& block, std::size_t at) {
  const ir::LabelId target = final_jump(block[at])->target;
  const auto label = std::find_if(block.begin() + at, block.end(), [&](const Stmt& stmt) {
    return stmt.as<ir::Label>() != nullptr && stmt.as<ir::Label>()->id == target;
  });
  const std::size_t end = label - block.begin();
  if (label == block.end() || is_entered(block, at + 1, end) ||
      ir::find_stmt(std::span(block).subspan(at + 1, end - at - 1), ir::is_loop) == nullptr)
    return;
  Block skipped = take(block, at + 1, end);
  std::get<ir::If>(block[at].what).else_body = std::move(skipped);
}

/// Control goes on to the labels `next` when it leaves the block.
void drop_idle_jumps(Block& block, Labels next) {
  for (std::size_t at = block.size(); at-- > 0;) {
    Stmt& stmt = block[at];
    if (const auto* label = stmt.as<ir::Label>()) {
      next.insert(label->id);
    } else if (stmt.as<ir::Jump>() != nullptr && next.contains(stmt.as<ir::Jump>()->target)) {
      block.erase(block.begin() + at);
    } else {
      for (Block* inner : ir::blocks_of(stmt)) drop_idle_jumps(*inner, ir::is_loop(stmt) ? Labels{} : next);
      next.clear();
    }
  }
}

void drop_idle_labels(Block& block, const Labels& targets) {
  std::erase_if(block, [&](const Stmt& stmt) {
    return stmt.as<ir::Label>() != nullptr && !targets.contains(stmt.as<ir::Label>()->id);
  });
  for (Stmt& stmt : block) {
    for (Block* inner : ir::blocks_of(stmt)) drop_idle_labels(*inner, targets);
  }
}

/// The last label goes first, so that an inner loop is made before the one around it.
void structure(Block& block, ir::Procedure& procedure) {
  for (std::size_t at = block.size(); at-- > 0;) {
    if (block[at].as<ir::Label>() != nullptr) make_loop(block, at, procedure);
  }
  for (std::size_t at = 0; at < block.size(); ++at) {
    if (final_jump(block[at]) != nullptr) make_branch(block, at);
    for (Block* inner : ir::blocks_of(block[at])) structure(*inner, procedure);
  }
}

}  // namespace

void structure_jumps(ir::Program& program) {
  for (ir::Procedure& procedure : program.procedures) {
    structure(procedure.body, procedure);
    drop_idle_jumps(procedure.body, {});
    drop_idle_labels(procedure.body, targets_in(procedure.body));
  }
}

}  // namespace sf95c::xform
