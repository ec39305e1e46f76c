#pragma once

// What the statements of a region do with one array, as an image of it sees them.

#include <span>

#include "kernel_reuse/extent.h"

namespace sf95c::reuse {

enum class Role {
  none,
  user,          ///< Its strip loops could use the image for all that they need of the array.
  around_users,  ///< A host loop or an IF.
  needs_memory,  ///< It needs the array in memory.
};

/// One statement, or those of a cover.
struct StatementGroup {
  ir::Statements statements;
  Role role = Role::none;

  // Of a user.
  std::vector<int> loops;
  ir::Expr is_all_streamed;  ///< And can use the image. It can be evaluated just before the statements.
};

struct Accesses {
  std::vector<std::pair<const plan::Transfer*, const plan::StripLoop*>> transfers;
  std::optional<Rows> rows;  ///< If they are constant.
  std::optional<Rows> written;
  bool is_written = false;
  bool is_same_for_all = true;
};

class Users {
 public:
  Users(const plan::Region& region, ImageShape layout, xform::Context& context)
      : region_(region),
        shape_(std::move(layout)),
        program_(context.program),
        changes_(program_, region.statements),
        assumptions_(context.assumptions),
        descriptors_(context.machine.srf.descriptors) {}

  std::vector<StatementGroup> groups_of(ir::Statements block) const;

  /// Of the users among and inside the groups; nothing if there are none.
  std::optional<Accesses> accesses_of(std::span<const StatementGroup> groups) const;

  /// Rows that the first groups are sure to write whole, in rising order, before anything else uses the
  /// array.
  std::optional<Rows> written_first(std::span<const StatementGroup> groups) const;

  /// By the statement itself, without those inside it.
  bool is_read_by(const ir::Stmt& stmt) const;

 private:
  StatementGroup group_at(ir::Statements rest) const;
  bool is_read_in(const ir::Expr& expr) const;
  bool may_be_stale(const ir::Expr& expr) const;
  bool can_use(const plan::StripLoop& loop) const;
  void add_transfers(std::span<const StatementGroup> groups, Accesses& accesses) const;

  const plan::Region& region_;
  ImageShape shape_;
  const ir::Program& program_;
  ir::Changes changes_;
  xform::Assumptions& assumptions_;
  int descriptors_;
};

}  // namespace sf95c::reuse
