#pragma once

#include "backend/plan/stream_program/program.h"
#include "backend/plan/stream_program/resources.h"

namespace sf95c::stream {

/// One run of some of the region's outermost statements: the host's code, the tests that choose among covers
/// and direct loops, and what the residents need done. A test that the time model cannot decide is assumed to
/// choose the first way of streaming.
Program lower_control(ir::Statements statements, Resources& resources);

}  // namespace sf95c::stream
