#include "stream_xform/search/analyses.h"

#include "stream_xform/coarse/merging.h"
#include "stream_xform/fine/roles.h"

namespace sf95c::xform {
namespace {

template <class Map, class Find>
const typename Map::mapped_type& once(Map& known, const typename Map::key_type& key, const Find& find) {
  const auto found = known.find(key);
  return (found != known.end() ? found : known.emplace(key, find()).first)->second;
}

}  // namespace

const Result<MappedNest>& Analyses::perfect(const ir::Stmt& loop) {
  return once(perfect_, &loop,
              [&] { return as_perfect_nest(loop, matrix.loops_around(loop), matrix, context); });
}

const Result<MappedNest>& Analyses::direct(const ir::Stmt& loop, bool assumes_small_tables) {
  return once(direct_, {&loop, assumes_small_tables}, [&] {
    return schedule_directly({.source = {&loop, 1},
                              .host_loops = matrix.loops_around(loop),
                              .assumes_small_tables = assumes_small_tables},
                             matrix, context);
  });
}

const Result<IndependentLoops>& Analyses::independent(ir::Statements loops) {
  return once(independent_, {loops.data(), loops.size()}, [&] {
    return loops.size() > 1 ? merge_loops(loops, matrix, context)
                            : find_independent_loops(loops.front(), matrix, context);
  });
}

const std::vector<Result<MappedNest>>& Analyses::with_all_inside(const IndependentLoops& outer) {
  return once(whole_, {outer.source.data(), outer.source.size()}, [&] {
    return xform::with_all_inside(outer, matrix.loops_around(outer.source.front()), matrix, context);
  });
}

}  // namespace sf95c::xform
