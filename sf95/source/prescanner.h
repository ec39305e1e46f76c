#pragma once

#include <vector>

#include "sf95/source/lines.h"
#include "sf95/source/statement_text.h"

namespace sf95c::sf95 {

/// Cuts source of either form into statements of free form. One with a mistake is reported and left out.
std::vector<StatementText> prescan(const Lines& source, ir::Diagnostics& diagnostics);

}  // namespace sf95c::sf95
