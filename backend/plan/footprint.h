#pragma once

// How much of the SRF a strip loop takes.

#include <optional>

#include "backend/plan/plan.h"
#include "core/machine/machine.h"

namespace sf95c::plan {

/// The value of an integer in a strip with these lengths along its first axes, if it depends on nothing else.
std::optional<std::int64_t> evaluate(const ir::Expr& expr, const StripLoop& loop,
                                     const std::vector<std::int64_t>& lengths);

/// Rounded up.
std::int64_t whole_blocks(std::int64_t words, const Machine& machine);

/// Of one copy of the buffer, in whole blocks.
std::int64_t buffer_words(const Buffer& buffer, const StripLoop& loop, const Machine& machine);

/// Of all copies of all its buffers.
std::int64_t srf_words(const StripLoop& loop, const Machine& machine);

/// The top of the SRF is kept for microcode on its way to the control store, which may be needed while every
/// buffer is full.
std::int64_t staging_words(const Machine& machine);

/// The words below the staging area.
std::int64_t stream_capacity(const Machine& machine);

/// The product of the parallel axes' sizes.
std::int64_t strip_points(const StripLoop& loop);

/// Whether it has transfers in several strips, and only one copy of each buffer for them.
bool has_single_buffers(const StripLoop& loop);

/// Whether the length of its strips is worked out when it runs.
bool is_sized_by_host(const StripLoop& loop);

}  // namespace sf95c::plan
