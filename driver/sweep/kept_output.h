#pragma once

#include "driver/outputs.h"
#include "imagine_sim/environment.h"

namespace sf95c::driver {

/// One point's folder below that of --keep-output. A file that is there with other contents is set aside. All
/// throw `Failure` if they cannot write.
class KeptOutput {
 public:
  KeptOutput(const std::string& parent, const std::vector<Override>& settings, OutputGuard& guard);

  void keep_text(const std::string& name, const std::string& text) const;
  void keep_files(const sim::Environment& environment) const;

 private:
  void keep(const std::filesystem::path& name, std::istream& contents) const;

  std::filesystem::path folder_;
  OutputGuard& guard_;
};

}  // namespace sf95c::driver
