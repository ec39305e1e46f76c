#pragma once

#include <string>

#include "backend/plan/stream_program/program.h"
#include "backend/plan/stream_program/resources.h"

namespace sf95c::stream {

/// A line for each statement, with the programs of the loops that it runs in their places.
std::string to_string(const Program& program, Resources& resources);

}  // namespace sf95c::stream
