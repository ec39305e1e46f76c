#pragma once

#include <optional>
#include <span>
#include <vector>

#include "imagine_sim/host/registers.h"
#include "imagine_sim/host/step.h"
#include "imagine_sim/main_memory.h"

namespace sf95c::sim {

/// A counted loop of the host's without branches. The fast engine runs each of its steps for many iterations
/// at once, which saves their dispatch, and keeps a subscript or an address that goes up in equal strides as
/// two numbers. A batch changes nothing until it is certain to have no fault, and no iteration that reads
/// what another has stored. The machine's host does no such thing: it pays for every step of every iteration.
class BatchedLoop {
 public:
  /// Fewer are faster one by one.
  static constexpr std::int64_t fewest_iterations = 24;
  static constexpr std::int64_t most_iterations = 256;

  /// `body` ends before the branch back, which tests `counter`. Fails if the iterations hand on more than
  /// counters and accumulators.
  static std::optional<BatchedLoop> of(std::span<const Step> body, isa::Operand counter, isa::Operand spare);

  /// Runs the next iterations, of which the loop's last must not be one: it leaves that to set the registers
  /// which no iteration hands on. Returns the flops that they have counted, or nothing if it has not run
  /// them.
  std::optional<std::int64_t> run(std::int64_t iterations, Registers registers, isa::Address frame,
                                  MainMemory& memory, std::vector<isa::Bits>& workspace);

  /// After a batch that could not run, the loop is left alone for ever more iterations.
  bool is_resting() { return rest_ > 0 && rest_-- > 0; }

 private:
  class Batch;

  /// What a register or a step holds in each iteration: `lanes`, or else `first + stride * iteration`.
  struct Value {
    isa::Bits first = 0;
    std::int64_t stride = 0;
    isa::Bits* lanes = nullptr;
  };

  /// A register that is read before the body writes it, if it does.
  struct Input {
    isa::Operand number = 0;
    int value = 0;
    int writer = -1;
    bool is_counter = false;  ///< Its writer adds an invariant. Any other is the only step to read it.
  };

  struct Access {
    int step = 0;
    int bytes = 0;
    bool is_store = false;
    isa::Address low = 0;
    isa::Address high = 0;
  };

  bool classify(Input& input) const;

  /// The values are those of the steps, and then of the inputs. The operands of a step here number them.
  std::vector<Step> steps_;
  std::vector<Input> inputs_;
  std::vector<Value> values_;
  std::vector<Access> accesses_;
  int absent_ = -1;  ///< The value of an operand that a step does not have.
  std::int64_t rest_ = 0;
  std::int64_t last_rest_ = 0;
};

}  // namespace sf95c::sim
