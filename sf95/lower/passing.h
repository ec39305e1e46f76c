#pragma once

// How a call passes its arguments and gets its result.
//
// | Dummy                    | What is passed                                                  |
// | scalar, INTENT(IN)       | its value, unless it is optional or has parts                   |
// | procedure                | its position in `World::passed`                                 |
// | allocatable or pointer   | any assumed length; the address of each part of its descriptor  |
// | any other                | its address, 0 if absent; then its length, if it is CHARACTER;  |
// |                          | then an extent and a stride for each assumed dimension          |
//
// A plain scalar result is returned, as is the number of an alternate return. The caller holds a result of
// constant size or with a descriptor, and passes it last. Any other is allocated by the function, which
// returns its address, and is released by the caller.

#include "sf95/lower/actuals.h"

namespace sf95c::sf95 {

/// The actuals have been fitted. Gives what the callee returns, if anything. `length` is that which the
/// caller has declared for a function of assumed length.
Value make_call(Code& code, const Unit& callee, Actuals actuals, ir::Location location,
                const ir::Expr& length = {});

}  // namespace sf95c::sf95
