#pragma once

#include "backend/plan/plan.h"

namespace sf95c::reuse {

/// Whether the store's buffer may lie in the same words of the SRF as the load's: both move the same
/// elements, and each is read for the last time before it is written.
bool can_overwrite(const plan::Transfer& store, const plan::Transfer& load, const plan::StripLoop& loop);

}  // namespace sf95c::reuse
