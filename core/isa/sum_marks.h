#pragma once

// How --check follows a real sum through the clusters, in whatever order they make it.
//
// A sum, plus what each of its additions rounded away, is the exact sum of its terms. So the compiler marks
// those additions, in the `immediate` that they have no other use for, and the simulator totals their losses.
// Only the program that --check runs keeps the marks, and a .stream file has none.

#include <array>
#include <optional>
#include <vector>

#include "core/isa/program.h"

namespace sf95c::isa {

struct SumMark {
  int sum = 0;     ///< Which of a strip loop's.
  int stride = 1;  ///< So many adjacent clusters make the same addition, which counts once.
};

constexpr int sum_of_accumulator(int number) {
  return 2 * number;
}

/// All the elements of a table count as one sum.
constexpr int sum_of_table(int variable) {
  return 2 * variable + 1;
}

void mark_last(std::vector<KernelStep>& steps, SumMark mark);
std::optional<SumMark> mark_of(const MicroOp& op);
bool has_marks(const Kernel& kernel);
void erase_marks(Kernel& kernel);

/// The exact sum less the rounded one, of an `add` or a `multiply_add`. It is not finite unless the sum is.
double loss_of(const MicroOp& op, const std::array<Bits, 3>& operands);

}  // namespace sf95c::isa
