#include "sf95/lower/entered_blocks.h"

#include <algorithm>
#include <map>

#include "core/ir/edit.h"

namespace sf95c::sf95 {
namespace {

using ir::Expr;
using Counts = std::map<ir::LabelId, int>;

Counts count_jumps(ir::Statements statements) {
  Counts counts;
  ir::for_each_stmt(statements, [&](const ir::Stmt& stmt) {
    if (const auto* jump = stmt.as<ir::Jump>()) ++counts[jump->target];
  });
  return counts;
}

class Flattener {
 public:
  Flattener(Code& code, const ir::Block& body) : code_(code), jumps_(count_jumps(body)) {}

  void run(ir::Block& block) {
    block = code_.block([&] {
      for (ir::Stmt& stmt : block) {
        const auto inner = ir::blocks_of(stmt);
        const bool is_flattened =
            std::ranges::any_of(inner, [&](const ir::Block* each) { return is_entered(*each); });
        for (ir::Block* each : inner) run(*each);
        code_.location = stmt.location;
        is_flattened ? flatten(stmt) : code_.append({std::move(stmt)});
      }
    });
  }

 private:
  bool is_entered(const ir::Block& block) {
    Counts inside = count_jumps(block);
    return ir::find_stmt(block, [&](const ir::Stmt& stmt) {
             const auto* label = stmt.as<ir::Label>();
             return label != nullptr && inside[label->id] < jumps_[label->id];
           }) != nullptr;
  }

  void jump_unless(const Expr& condition, ir::LabelId target) {
    code_.when(ir::logical_not(condition), [&] { code_.add(ir::Jump{target}); });
  }

  void flatten(ir::Stmt& stmt) {
    const ir::LabelId other = code_.label_count++;
    const ir::LabelId after = code_.label_count++;
    if (auto* test = std::get_if<ir::If>(&stmt.what)) {
      jump_unless(test->condition, other);
      code_.append(std::move(test->then_body));
      code_.add(ir::Jump{after});
      code_.add(ir::Label{other}, Author::compiler);
      code_.append(std::move(test->else_body));
    } else if (auto* loop = std::get_if<ir::Do>(&stmt.what)) {
      const Expr step = code_.remember(loop->step);
      const Expr left = code_.variable("trips", ir::trip_count(loop->first, loop->last, step));
      code_.assign(loop->counter, loop->first);
      code_.add(ir::Label{other}, Author::compiler);
      jump_unless(ir::combine(ir::Op::greater, left, ir::integer(0)), after);
      code_.append(std::move(loop->body));
      code_.assign(loop->counter, loop->counter + step);
      code_.assign(left, left - ir::integer(1), Author::compiler);
      code_.add(ir::Jump{other}, Author::compiler);
    } else {
      code_.add(ir::Label{other}, Author::compiler);
      code_.append(std::move(std::get<ir::Forever>(stmt.what).body));
      code_.add(ir::Jump{other});
    }
    code_.add(ir::Label{after}, Author::compiler);
  }

  Code& code_;
  Counts jumps_;
};

}  // namespace

void flatten_entered_blocks(Code& code, ir::Block& body) {
  Flattener(code, body).run(body);
}

}  // namespace sf95c::sf95
