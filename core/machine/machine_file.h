#pragma once

// Machines as TOML. docs/machines.md describes the files.

#include <string>
#include <string_view>
#include <vector>

#include "core/machine/machine.h"

namespace sf95c {

constexpr std::string_view machine_format_key = "format_version";
constexpr int machine_format_version = 1;

/// One `--set KEY=VALUE`.
struct Override {
  std::string key;
  std::string value;
};

/// The preset or the file `source`, with the overrides applied in order. Throws `MachineError`.
Machine load_machine(const std::string& source, const std::vector<Override>& overrides);

/// A complete machine file, which reads back as the same machine.
std::string to_toml(const Machine& machine);

}  // namespace sf95c
