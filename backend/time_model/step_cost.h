#pragma once

// What one transfer or kernel call of a strip asks of the machine.

#include <functional>

#include "backend/plan/plan.h"
#include "backend/time_model/model.h"

namespace sf95c::plan {

/// Gives an integer's value in the strip at hand, if it is known.
using Lookup = std::function<std::optional<std::int64_t>(const ir::Expr&)>;

struct TransferCost {
  AccessPattern pattern;
  double words = 0;
};

struct KernelCost {
  double cycles = 0;  ///< If the SRF's port keeps up.
  double srf_words = 0;
};

/// The values of a transfer's expressions, as far as they are known.
struct TransferSize {
  std::optional<std::int64_t> record_words;
  std::optional<std::int64_t> records;
  std::optional<std::int64_t> stride;
  std::optional<std::int64_t> index_limit;
};

struct KernelInputs {
  std::function<std::int64_t(std::size_t stream)> length;
  std::function<std::int64_t(std::size_t number)> argument;
};

TransferCost cost_of(const Transfer& transfer, const TransferSize& size, const Machine& machine);
KernelCost cost_of(const isa::Microcode& code, const KernelInputs& inputs, const Machine& machine);
TransferCost cost_of(const Transfer& transfer, const Lookup& value, const Machine& machine);
KernelCost cost_of(const KernelCall& call, const Lookup& value, const Machine& machine);

/// From memory to the control store, through the staging area.
double microcode_cycles(const KernelCall& call, Model& model);

}  // namespace sf95c::plan
