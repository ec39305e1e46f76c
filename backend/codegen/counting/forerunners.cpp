#include "backend/codegen/counting/forerunners.h"

#include <algorithm>
#include <utility>

#include "core/ir/walk.h"

namespace sf95c::codegen {
namespace {

bool jumps_back(const ir::Block& block) {
  std::set<ir::LabelId> passed;
  const auto goes_back = [&](const ir::Stmt& stmt) {
    return stmt.as<ir::Jump>() != nullptr && passed.contains(stmt.as<ir::Jump>()->target);
  };
  for (const ir::Stmt& stmt : block) {
    if (const auto* label = stmt.as<ir::Label>()) passed.insert(label->id);
    if (!passed.empty() && ir::find_stmt({&stmt, 1}, goes_back) != nullptr) return true;
  }
  return false;
}

class Forerunners {
 public:
  Forerunners(const std::set<const ir::Stmt*>& targets, const ir::Program& program)
      : targets_(targets), program_(program) {
    for (bool has_grown = true; std::exchange(has_grown, false);) {
      for (int number = 0; number < std::ssize(program.procedures); ++number) {
        if (reaches_target(program.procedures[number].body) && reaching_.insert(number).second)
          has_grown = true;
      }
    }
  }

  std::set<const ir::Stmt*> run() {
    walk(program_.procedures[program_.main].body, false);
    return std::move(found_);
  }

 private:
  bool reaches_target(ir::Statements statements) const {
    return ir::find_stmt(statements, [&](const ir::Stmt& stmt) {
             const auto* call = stmt.as<ir::Call>();
             return targets_.contains(&stmt) || (call != nullptr && reaching_.contains(call->procedure));
           }) != nullptr;
  }

  /// Backwards, knowing whether a target may follow.
  void walk(const ir::Block& block, bool is_followed) {
    is_followed = is_followed || (jumps_back(block) && reaches_target(block));
    for (auto stmt = block.rbegin(); stmt != block.rend(); ++stmt) {
      if (is_followed) found_.insert(&*stmt);
      const bool reaches = !is_followed && reaches_target({&*stmt, 1});
      for (const ir::Block* inner : ir::blocks_of(*stmt))
        walk(*inner, is_followed || (reaches && ir::is_loop(*stmt)));
      const auto* call = stmt->as<ir::Call>();
      if (call != nullptr && walked_.emplace(call->procedure, is_followed).second)
        walk(program_.procedures[call->procedure].body, is_followed);
      is_followed = is_followed || reaches;
    }
  }

  const std::set<const ir::Stmt*>& targets_;
  const ir::Program& program_;
  std::set<int> reaching_;  ///< The procedures that may run a target.
  std::set<std::pair<int, bool>> walked_;
  std::set<const ir::Stmt*> found_;
};

}  // namespace

std::set<const ir::Stmt*> forerunners_of(const std::set<const ir::Stmt*>& targets,
                                         const ir::Program& program) {
  return Forerunners(targets, program).run();
}

}  // namespace sf95c::codegen
