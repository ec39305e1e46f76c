#pragma once

#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include "backend/time_model/values.h"

namespace sf95c::plan {

/// What the rest of the program settles about one statement. The statements must not change while it lives.
class History {
 public:
  explicit History(const ir::Program& program) : program_(program) {}

  /// What holds each time that control reaches the statement.
  Values values_before(const ir::Stmt& stmt, int procedure, Guess guess);

  /// How often control reaches it in the whole run, if counted loops and calls alone decide that. The program
  /// is taken not to stop early.
  std::optional<double> count_runs(const ir::Stmt& stmt, int procedure);

 private:
  /// A statement, in its block.
  struct Step {
    const ir::Block* block = nullptr;
    std::size_t index = 0;

    const ir::Stmt& stmt() const { return (*block)[index]; }
    bool is_repeated_by_a_jump() const;
  };

  /// From the procedure's body down.
  std::vector<Step> path_to(const ir::Stmt& stmt, int procedure) const;
  Values values_at(std::span<const Step> path, Guess guess);
  std::optional<double> count_entries(int procedure);

  const ir::Program& program_;

  /// The values at regular intervals through a block, so that a long one is not read anew for each question.
  std::map<std::tuple<const ir::Block*, std::int64_t, int>, std::vector<Values>> bookmarks_;
  std::map<int, std::optional<double>> entries_;
};

}  // namespace sf95c::plan
