#include "driver/report/version.h"

namespace sf95c::report {

std::string_view version() {
  return SF95C_VERSION;
}

}  // namespace sf95c::report
