#pragma once

// The thresholds of the compiler's searches, pass by pass. They trade compile time against cycles, or allow
// for the time model's error. None of them can make a program wrong, and none is a number of the machine.

#include <array>
#include <cstddef>
#include <cstdint>

namespace sf95c::plan::thresholds {

struct Fraction {
  std::int64_t numerator = 1;
  std::int64_t denominator = 1;

  constexpr std::int64_t of(std::int64_t whole) const { return whole * numerator / denominator; }
};

// The whole search

/// The nodes of expressions that forecasts may evaluate for one plan, which takes some seconds. A region of a
/// few nests needs at most a third of it.
constexpr std::int64_t allowance_for_a_plan = 150'000'000;

// Analysis

/// With more run-time tests than this, arrays are compared whole. The host would take longer over further
/// tests than they could save.
constexpr std::size_t most_overlap_tests = 32;

/// The writes in inner loops that may serve one read of a work array. isl's time grows with a high power of
/// their number.
constexpr int most_covering_writes = 48;

/// The tests that two masks are made of. Every outcome of them is tried.
constexpr std::size_t most_atoms = 10;

/// The nodes of a scalar's value in a kernel or a time step, of one in a ragged nest, and of a check that
/// leaves a loop. A chain of scalars, each used twice by the next, doubles the tree at every link.
constexpr int largest_closed_form = 256;
constexpr int largest_known_value = 64;
constexpr int largest_check = 2000;

// Rewrites

/// A loop of so few trips leaves most clusters idle, and is unrolled. A filter gains at greater lengths,
/// since its taps share a load. Beyond those it must have so many outputs that its halo and its microcode
/// pay.
constexpr int longest_short_loop = 8;
constexpr int most_taps = 32;
constexpr int least_outputs_per_tap = 16;

/// The statements that such a loop may make, and the trips that a directive may have unrolled. More would
/// hardly fit the microcode store.
constexpr int largest_short_loop = 128;
constexpr std::int64_t most_trips_asked = 1024;

/// The stages of a transform that are unrolled, and the statements of one. Each takes its own kernels, and
/// its own time to compile.
constexpr std::int64_t most_unrolled_stages = 20;
constexpr int largest_stage = 40;

/// Each peeled iteration is a copy of the body. These are the iterations at one end, the statements of a body
/// without and with the copies of the loops inside, and those that one round may add to a procedure beyond as
/// many as it has.
constexpr int widest_boundary = 3;
constexpr int largest_peeled_body = 200;
constexpr int largest_split_body = 600;
constexpr int most_added_by_splitting = 600;

/// The statements of a loop that is split around a pivot. Each loop of a nest that has one trebles them.
constexpr int largest_body_around_a_pivot = 40;

/// A block of pivots divides the traffic by its size, and leaves the host work that grows with the cube of
/// that. With few pivots, a matrix is too small to pay for the nests of a block.
constexpr std::int64_t pivots_in_a_block = 8;
constexpr std::int64_t fewest_blocked_pivots = 64;
constexpr std::size_t deepest_blocked_nest = 3;

/// The statements of a nest without long loops that is unrolled for the host: a few at each point of a cube.
constexpr int largest_corner = 3000;

/// The sketches leave out what stays in the SRF, which helps a loop that is not blocked more.
constexpr double least_gain_by_blocking = 1.3;

/// A loop whose iterations go through an inner loop together. Each step takes about so many stream
/// instructions, which fewer iterations never pay for. The margin is for those that have left the inner loop,
/// and idle.
constexpr int instructions_for_a_vector_step = 30;
constexpr double shortest_vector = 64;
constexpr double long_vector = 4096;  ///< Shorter rows are collapsed.
constexpr double least_gain_by_vectors = 1.3;
constexpr double cycles_for_a_microcode_word = 3;  ///< Through the memory and into the control store.

/// Each inner loop that is taken so leaves two more copies of the body, for the host.
constexpr int largest_vectorised_body = 300;
constexpr std::size_t most_vectorised_inner_loops = 8;

/// The steps of a table that the source keeps in two rows. Each block of them costs three copies of a row.
constexpr std::int64_t rows_in_a_table = 192;
constexpr std::int64_t shortest_table = 32;

/// A table of quotients or functions costs a nest of its own, so each entry and the loops must have some use.
constexpr double fewest_uses_of_a_table = 8;
constexpr double fewest_points_for_a_table = 8192;

/// The elements of an array that becomes scalars, each of which takes a register.
constexpr std::int64_t largest_scalar_array = 32;

/// An expanded array of at most this part of the memory simply lies in the procedure's frame.
constexpr int frame_memory_parts = 64;

/// A rewrite that only serves streaming is priced in stream instructions. In each strip a stream takes its
/// transfer, its address register, and a descriptor or a share of a call. The others are about the least that
/// a loop with an update takes, and the shape and flat loops of a ragged nest.
constexpr int instructions_for_a_stream = 3;
constexpr int instructions_for_a_piece = 12;  ///< Of a distributed loop, with its latency.
constexpr int instructions_for_an_update = 20;
constexpr int instructions_to_flatten = 100;

/// The marks of the rows' ends, and the values and indices of the rows' results.
constexpr int streams_to_flatten = 3;

/// The statements that a nest moves past, each of which it is compared with.
constexpr std::size_t furthest_move = 8;

/// The time levels that may take turns, and the statements of such a step. Each level is a copy of them, and
/// so is each step that is left over.
constexpr int longest_period = 3;
constexpr int longest_evened_step = 100;

// The schedules of a nest

/// The host takes as long to start a loop as the clusters do for some hundreds of its iterations. Work arrays
/// of at most so many elements are expanded, so that a strip takes those of several iterations.
constexpr std::int64_t short_work_array = 2048;

/// Work arrays are expanded along several loops only if they then take at most this part of the memory.
constexpr std::int64_t expanded_memory_parts = 16;

/// Work arrays that a cluster could hold are expanded too, if its loops would take so many times as long as
/// the memory does for all their references. The margin is for the indices and the instructions of more
/// nests.
constexpr double least_gain_by_expansion = 3;

/// Every stretch of up to so many neighbouring nests may be tried for fusion.
constexpr std::size_t most_fused = 16;

/// A host loop may keep windows and whole arrays in the SRF, which the price of the loops inside it leaves
/// out. So a schedule of the whole nest must take at most this share of their time.
constexpr double least_gain_over_inside = 0.9;

/// Scheduling a large kernel takes far longer than all the rest, so a further sketch is scheduled only if it
/// promises this share of the best time, and only so many are.
constexpr double worth_scheduling = 0.9;
constexpr int most_scheduled = 4;

/// The closed form cannot order sketches that are within this factor, so the timeline weighs so many of them,
/// if they take enough cycles to repay that.
constexpr double near_tie = 1.03;
constexpr double rough_tie = 1.35;  ///< For a loop that lacks stream descriptors.
constexpr std::size_t most_traced_ties = 8;
constexpr double shortest_traced_tie = 20'000;

/// The furthest that a kernel passes a value along a serial loop. It waits in the LRFs meanwhile.
constexpr int longest_delay = 8;

/// A schedule must serve other sizes too, so a loop of unknown length is priced at these multiples of the
/// likely one, or of its bound.
inline constexpr std::array trips_around = {1.0, 1.0 / 3, 3.0};
inline constexpr std::array trips_below = {1.0, 0.8, 0.6};

/// An inner loop with an exit runs in pipelined stretches of about so many iterations, after each of which it
/// ends if no cluster is active. It must have room for a few of them to gain, and is taken to run two, since
/// the slowest cluster counts. One without a bound gets so many iterations, and it is an error to use them
/// up.
constexpr std::int64_t iterations_between_tests = 8;
constexpr std::int64_t fewest_tested_iterations = 24;
constexpr std::int64_t likely_tests = 2;
constexpr std::int64_t endless_iterations = 1 << 30;
/// A loop that has its count, but no hull, gets so many, which it cannot use up.
constexpr std::int64_t countless_iterations = (std::int64_t{1} << 31) - 2;
/// The gathers of one reference in the inner loops of an iteration, if only the run knows their number. Room
/// for more would leave a strip too few iterations.
constexpr std::int64_t most_gathers_of_unknown_count = 128;

/// Every cluster runs any other inner loop to the end of its hull, but the host only as far as the source
/// does. It is taken to leave by an exit after so many iterations, and to run this part of a loop whose
/// bounds come from data.
constexpr double iterations_before_exit = 8;
constexpr double share_of_a_ragged_hull = 0.25;

/// A recurrence that every cluster computes for all of them may have so many operations in a round, and reach
/// so many iterations back. With more, the host is faster, and the kernel takes long to schedule.
constexpr std::int64_t most_chained_operations = 256;
constexpr int longest_chained_delay = 4;

/// No resident can spare an indexed transfer, so a nest that is collapsed by index counts as so much slower.
constexpr double price_of_indices = 1.3;

/// Elements that lie further apart than this mostly lie in different rows of the DRAM.
constexpr std::int64_t widest_indexed_step = 32;

/// A loop in place may run forward if it shifts by at most this. The stores of a longer shift would have to
/// wait for several strips.
constexpr std::int64_t widest_shift = 8;

/// The closed form may be so many times too high for a short loop that runs often. The timeline must then
/// find the loops around it this much faster, to stream it.
constexpr double short_loop_doubt = 1.6;
constexpr double least_gain_of_a_short_loop = 0.95;

/// A loop without a bound is priced at so many times its likely extent, which takes several strips.
constexpr std::int64_t long_run = 8;

/// The statements of a body whose inner loops are unrolled. A kernel of more hardly fits the microcode store.
constexpr int most_unrolled_statements = 256;

/// The same where they are fused, and the turns at their ends are peeled. Most of these only move a value.
constexpr int most_fused_inner_statements = 1500;

/// Its distinct references, which take a time to group that grows with the cube of their number.
constexpr std::size_t most_unrolled_references = 128;

/// The operations of a register tile, unless a directive asks for more. It then keeps every unit busy.
constexpr std::int64_t most_tile_operations = 256;

/// The rounds of the clusters in a register tile that a directive may ask for.
constexpr std::int64_t most_rounds_asked = 64;

/// The rows that a register tile jams, which hide the latency of a sum on the machines that are built in.
constexpr std::int64_t usual_jam = 8;

/// A wider band of a wavefront takes longer to fill than it gains.
constexpr int most_wavefront_rounds = 4;

/// A fused nest with so many more iterations than its neighbours runs them again in every strip.
constexpr std::int64_t widest_repeat = 8;

/// References share a stream if they are at most so far apart along the clusters, and along a serial loop.
/// The words between them wait in the LRFs.
constexpr std::int64_t widest_halo = 128;
constexpr std::int64_t deepest_halo = 8;

/// The words of a record that a kernel takes apart in registers, and of one that swizzles do.
constexpr int most_fields = 16;
constexpr std::int64_t longest_weave = 8;

/// The words of a block at each point of a grid that moves as one record, and of one in a wavefront, all of
/// which are in the LRFs at once.
constexpr std::int64_t largest_block = 128;
constexpr std::int64_t largest_wavefront_block = 36;

/// Values that cross a cut share streams only if the kernel is then so many times as long, since a later
/// kernel must read all the fields of a record to get one.
constexpr double least_gain_by_packing = 2;

/// A cluster has one communication unit, and several that can select. So an exchange counts as so many
/// selects in a swizzle, which is searched for up to so many steps.
constexpr int exchange_cost = 4;
constexpr int most_swizzle_steps = 8;

/// With a shorter shift of its subscript, a window of a table saves few words.
constexpr int least_window_shift = 2;

/// A line of unknown length gets room in the SRF for so many copies: two on the way in, two on the way out,
/// and one for all else.
constexpr int buffers_for_a_line = 5;

/// So few words of a slice are skipped or filled without a loop, whose start would take longer.
constexpr std::int64_t most_unrolled_words = 4;

/// A kernel call that takes many tiles must have room for so many, or it saves too few calls.
constexpr int fewest_swept_tiles = 4;

/// A tile may keep this part of the adders' LRFs full. The rest is for the values in flight; with less it
/// would spill, and take long to schedule.
constexpr std::int64_t lrf_parts = 3;

/// A loop that may end early starts on the host for as long as these stream instructions would take, and each
/// strip is at most so many times as long as all before it.
constexpr int instructions_to_start_a_search = 12;
constexpr int growth_of_a_search = 4;

/// A scalar becomes an array over at most so many loops. With more, it would outweigh the program's data.
constexpr std::size_t most_expanded_loops = 3;

/// The terms of a tally are recorded only for a clear gain, since they take memory for all iterations.
constexpr double least_gain_by_records = 1.3;

/// Its array has gaps where a loop skips, as one over the real and imaginary parts of an array does.
constexpr int longest_expanded_step = 2;

// Time tiles and staggered runs

/// The statements of a step. Longer ones are slow to analyse, and have too many fields for a tile.
constexpr int longest_time_step = 400;

/// A loop of unknown length must have so many iterations, which keeps its two edges apart.
constexpr std::int64_t fewest_trips = 4;

/// The closed form gives the host so many operations to find the slices and addresses of an instruction. It
/// adds up the demands on the machine's parts as a norm of this power, which is near their maximum.
constexpr double ring_operations = 20;
constexpr double lockstep_power = 8;

/// If a stencil reached further, the halos of a few steps would take up a tile.
constexpr std::int64_t furthest_neighbour = 16;

/// Unrolling can make a field of every row of an array. The search takes time with a high power of their
/// number, and each would need a ring of its own.
constexpr std::size_t most_rings = 64;

/// The points that a step records. Each takes a kernel call, and a block of the SRF for each step of a pass.
constexpr int most_samples = 32;

/// A loop in a step is read as so many copies of its nests, at most. Each needs kernels of its own.
constexpr std::int64_t most_stages = 4;

/// A pass over a periodic grid costs about so many tiled steps more, with the copies to its ghost zones.
constexpr double steps_for_a_refresh = 2;

/// The padded copies of a periodic grid take two untiled steps to make and to take back.
constexpr int fewest_periodic_steps = 6;

/// A test of a periodic grid's bounds that fails with so many points on each side is taken always to fail.
constexpr int usual_period = 100;

/// Ghost zones are no wider than this part of the period, or their redundant work outweighs the tile.
constexpr std::int64_t ghost_zone_parts = 8;

/// Copied halos stream well untiled, so they give way to ghost zones only if each array's ring could have so
/// many words for each cycle of a stream instruction. With fewer, the host cannot send a tile's strips fast
/// enough. Subscripts that wrap stream less well, and give way sooner.
constexpr std::int64_t ring_words_for_halos = 80;
constexpr std::int64_t ring_words_for_wraps = 30;

/// The steps that run ahead of a loop's tests. Four passes of the deepest tile hide what a stretch takes to
/// start. The fewest are also those that the source takes first, so that a short loop loses nothing.
constexpr int most_steps_ahead = 256;
constexpr int fewest_steps_ahead = 8;

/// To save the grid takes about as long as three tiled steps, and the last stretch is lost. Over t steps the
/// sum of the two is least with stretches of about the root of 3 t.
constexpr double steps_ahead_by_root = 3;
constexpr int likely_steps_ahead = 25;  ///< Which that gives after a hundred steps.

/// The statements of a staggered run. Every shorter one may be tried.
constexpr std::size_t longest_staggered_run = 24;

/// In a region. Each staggered run takes some questions to isl.
constexpr int most_staggered_runs = 64;

/// Rings must take at most this share of the time, since plans that differ so much differ in the model's
/// error too.
constexpr double least_ring_gain = 0.97;

/// A single pass also keeps its neighbours from overlapping it, and their arrays from staying in the SRF.
constexpr double least_ring_gain_in_one_step = 0.9;

/// The closed form for rings may be so many times too high.
constexpr double ring_doubt = 2;

/// The steps of a pass that the closed form tries, and how many of its sizes the timeline then weighs.
inline constexpr std::array<std::int64_t, 12> tile_depths = {2, 3, 4, 5, 6, 8, 11, 16, 22, 32, 45, 64};
constexpr std::size_t most_traced_tiles = 6;

/// A ring with so many times the room that it needs wraps round seldom, but takes longer to clear.
constexpr int roomy_ring = 3;

/// An unknown extent is also tried at this multiple of the likely one.
constexpr int larger_grid = 3;

/// Rings are compared with their spare at these shares of the likely size, until they lose.
inline constexpr std::array smaller_grids = {0.8, 0.65, 0.5, 0.35, 0.2};

/// The widths of a tile that are tried. The cost of its overlap changes little from one to the next.
constexpr Fraction narrower_tile = {3, 4};

/// Every strip of up to so many slices is tried. Longer ones go by halves.
constexpr std::int64_t few_slices = 4;

/// A strip may miss the size that was asked for by this factor.
constexpr double near_asked_size = 1.25;

/// The interval of an unrolled kernel. A longer one loses little to rounding, and is slow to schedule.
constexpr int longest_unrolled_interval = 16;

// Versions for small sizes

/// The least class starts at this share of its top.
constexpr double least_share_of_a_class = 0.04;

/// The shares of the SRF that the data take at the top of each class, and typically beyond them.
inline constexpr std::array class_shares = {0.25, 0.6, 0.9, 1.3, 1.7, 2.5, 5.0, 15.0};
constexpr double typical_srf_share = 40;

/// A plan loses much on far less data than it was made for. So in a large SRF there are further classes below
/// the least, each with this part of the words of the next, down to so many words.
constexpr double small_class_parts = 4;
constexpr double least_class_words = 4096;

/// No class has larger sizes, and an assumption must hold at so many of its own. A guess below this part of
/// them comes of two unknowns that cancel, as in `do i = low, high`.
constexpr std::int64_t largest_size = std::int64_t{1} << 24;
constexpr int sizes_sampled = 5;
constexpr int cancelled_size_parts = 8;

/// The host's version takes no nest that runs for longer than these stream instructions do.
constexpr double instructions_for_a_short_nest = 120;

/// Each version compiles its loops again, so a program has at most this many copies of them in all.
constexpr std::size_t most_loop_copies = 160;

/// Rewrites may have made many loops of one, so the versions of a region also stop before so many kernels.
constexpr std::size_t most_kernels_in_versions = 240;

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

/// Residents that gain less than that are weighed again once the strips are final, the last so many of them,
/// if they have shortened a strip or gain less than this part of it.
constexpr double slight_share_of_doubt = 0.2;
constexpr std::size_t most_residents_doubted = 2;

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

/// An array that has found no room is reported if its traffic takes this share of its statements' time.
constexpr double least_reported_loss = 0.05;

// Strip sizes

/// A shorter strip or a deeper buffer must take at most this share of the time, since the model is no finer.
constexpr double least_strip_gain = 0.99;

/// On the timeline of a whole region it must save this share of that, or this share of the loop's own time,
/// since guessed trip counts elsewhere may swell the region.
constexpr double least_share_of_region = 0.003;
constexpr double least_share_of_loop = 0.05;

/// The closed form is trusted to this factor when it compares sizes.
constexpr double strip_doubt = 1.15;

/// The timeline, which is much slower than the closed form, weighs so many of a loop's sizes.
constexpr std::size_t most_traced_sizes = 12;

/// A size counts as slower by this share for each faster one of the same width and buffering, so that the
/// timeline sees a few of every kind.
constexpr double rank_penalty = 0.01;

/// The lengths that are tried for a finished loop, and those for a sketch or on a whole region's timeline.
/// The time is flat around its least, so finer steps gain less than the model's error.
constexpr Fraction next_strip = {5, 6};
constexpr Fraction next_sketched_strip = {2, 3};

/// Shorter strips are tried until so many have gained nothing, since one may only divide the loop badly.
constexpr int most_resizing_misses = 2;

/// Each width is half the last, so this many span a factor of sixteen.
constexpr std::size_t most_widths = 5;

/// So few strips have no steady state, which is what the closed form knows.
constexpr int few_strips = 3;

/// With no more strips than this, a loop's first and last ones matter to its neighbours.
constexpr int several_strips = 8;

/// The SRF is reported as the limit of a loop whose strips would be longer in so many times the room.
constexpr std::int64_t ample_room = 4;

/// So many loops of a region, the slowest, try shorter strips. Each try follows the whole region's timeline.
constexpr std::size_t most_loops_resized = 12;

}  // namespace sf95c::plan::thresholds
