#pragma once

#include "sf95/lower/unit.h"

namespace sf95c::sf95 {

/// A DO with a counter, in a statement or in an I/O list. The body is lowered even if the header has a
/// mistake, so that its own are reported.
void counted_loop(Unit& unit, const syntax::Do& header, const Code::Work& body,
                  Author author = Author::source);

/// DO CONCURRENT. The first index is the outermost, as in gfortran.
void concurrent_loops(Unit& unit, const syntax::Forall& header, const Code::Work& body);

}  // namespace sf95c::sf95
