#pragma once

// The units and register files of a cluster, numbered so that tables can be indexed by them.

#include <string>
#include <vector>

#include "core/isa/datapath.h"
#include "core/machine/machine.h"

namespace sf95c::sched {

/// A register file: its unit's number times `isa::inputs_per_unit`, plus its input.
using File = int;

constexpr File file_of(int unit, int input) {
  return unit * isa::inputs_per_unit + input;
}

constexpr int unit_of(File file) {
  return file / isa::inputs_per_unit;
}

class Cluster {
 public:
  Cluster(const Machine& machine, int streams);

  const Machine& machine() const { return machine_; }
  int unit_count() const { return static_cast<int>(units_.size()); }
  int file_count() const { return static_cast<int>(capacities_.size()); }
  isa::Unit unit(int number) const { return units_[number]; }
  int count_of(isa::UnitKind kind) const;
  /// The communication unit that conditional streams occupy.
  int conditional_unit() const { return conditional_unit_; }

  isa::Lrf lrf(File file) const { return {units_[unit_of(file)], file % isa::inputs_per_unit}; }
  int capacity(File file) const { return capacities_[file]; }

  /// The machine key that sets the file's capacity.
  std::string capacity_key(File file) const;

  /// The files that a copy reads, from which a value can go anywhere.
  const std::vector<File>& copy_files() const { return copy_files_; }

  /// The units that can do it.
  std::vector<int> units_for(const isa::KernelOp& op) const;

  /// What the machine lacks for it; empty if it has a unit.
  std::string lack_for(const isa::KernelOp& op) const;

 private:
  const Machine& machine_;
  std::vector<isa::Unit> units_;
  std::vector<int> capacities_;
  std::vector<File> copy_files_;
  int conditional_unit_ = 0;
};

}  // namespace sf95c::sched
