#pragma once

#include "stream_xform/body/loop_body.h"

namespace sf95c::xform {

/// The chain of the scalars that this one's next value needs, and whose next values need it. Nothing if there
/// are none, or if more than plain operations lie between them.
std::optional<ScalarChain> chain_through(const LoopBody& body, int scalar);

}  // namespace sf95c::xform
