#pragma once

#include <vector>

#include "sf95/source/statement_text.h"

namespace sf95c::sf95 {

/// Gives statements of fixed form, which have lost all their blanks, those that free form needs:
///
///     10IF(X)GOTO20   becomes   10IF(X)GO TO 20
///     DO10E1=1,N      becomes   DO 10 E1=1,N      and DO10E1=1.N stays
void separate_keywords(std::vector<StatementText>& statements);

}  // namespace sf95c::sf95
