// A schedule in words.
#pragma once

#include "stream_xform/search/choice.h"

namespace sf95c::xform {

/// For a remark: the roles of the nest's loops, and the arrays that it does not store.
std::vector<std::string> describe(const Choice& choice, const ir::Program& program);

/// For the log, such as "host j, strip i, serial i, cluster i; shared".
std::string one_line(const dc::Schedule& schedule, const ir::Program& program);

/// For --emit plan: the levels, and each reference's access matrix and home.
std::string to_string(const MappedNest& nest, const std::vector<Home>& homes, const ir::Program& program);

}  // namespace sf95c::xform
