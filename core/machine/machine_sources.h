#pragma once

#include <string>
#include <vector>

namespace sf95c {

/// What a preset or a machine file is made of, as far as it can be read. It need not describe a machine that
/// can exist.
struct MachineSources {
  std::vector<std::string> files;     ///< Itself and its bases, but for presets.
  std::vector<std::string> settings;  ///< KEY=VALUE, in the order in which they take effect.
};

/// A pipe can be read only once, so it is left alone.
MachineSources machine_sources(const std::string& source);

}  // namespace sf95c
