#pragma once

// The thresholds of the compiler's searches, pass by pass. They trade compile time against cycles, or allow
// for the time model's error. None of them can make a program wrong, and none is a number of the machine.

#include <array>
#include <cstddef>
#include <cstdint>

namespace sf95c::plan::thresholds {

// The whole search

/// The nodes of expressions that forecasts may evaluate for one plan, which takes some seconds. A region of a
/// few nests needs at most a third of it.
constexpr std::int64_t allowance_for_a_plan = 150'000'000;

// The order of kernels

/// The order is found in time that grows with the cube of the statements that are ordered together.
constexpr std::size_t most_reordered = 48;

/// A new order must let neighbours share so many times the words, since the weights are too rough for less.
constexpr double least_reorder_gain = 1.1;

// What stays in the SRF

/// The mapper expects a stream to stay if it needs at most this part of the SRF, which leaves two more such
/// parts for the loop's other streams.
constexpr std::int64_t expected_resident_parts = 3;

/// A resident that could not save this share of its statements' time is not worth a trial.
constexpr double least_resident_share = 0.004;

/// Traffic that costs no time still counts for this share of what it could, which settles ties for less.
constexpr double traffic_weight = 0.05;

/// The closed form is trusted to this factor when it compares a loop with and without a resident.
constexpr double resident_doubt = 1.05;

/// In one region. Each trial sizes loops and follows a timeline.
constexpr int most_resident_trials = 64;

/// A resident that cannot be whole tries these shares of the room that is left. They crowd towards 1, since
/// the gain rises with the share until the strips grow too short.
inline constexpr std::array resident_shares = {0.25, 0.5, 0.75, 0.875, 0.9375};

/// A window of more than so many iterations' words is refilled less often, but saves hardly more.
constexpr std::int64_t ample_window_spans = 8;

/// An image is filled or stored by all address generators at once, if each then has so many words, which
/// outweigh the start of a transfer.
constexpr std::int64_t shortest_image_piece = 1024;

// Strip sizes

/// A shorter strip or a deeper buffer must take at most this share of the time, since the model is no finer.
constexpr double least_strip_gain = 0.99;

/// The same for the time of a whole region, of which one loop is only a part.
constexpr double least_strip_gain_in_region = 0.997;

/// The closed form is trusted to this factor when it compares sizes.
constexpr double strip_doubt = 1.15;

/// The timeline, which is much slower than the closed form, weighs so many of a loop's sizes.
constexpr std::size_t most_traced_sizes = 12;

/// A size counts as slower by this share for each faster one of the same width and buffering, so that the
/// timeline sees a few of every kind.
constexpr double rank_penalty = 0.01;

/// Each width is half the last, so this many span a factor of sixteen.
constexpr std::size_t most_widths = 5;

/// So few strips have no steady state, which is what the closed form knows.
constexpr int few_strips = 3;

/// With no more strips than this, a loop's first and last ones matter to its neighbours.
constexpr int several_strips = 8;

/// So many loops of a region, the slowest, try shorter strips. Each try follows the whole region's timeline.
constexpr std::size_t most_loops_resized = 12;

}  // namespace sf95c::plan::thresholds
