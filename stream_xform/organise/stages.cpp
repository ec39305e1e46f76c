#include "stream_xform/organise/stages.h"

#include <algorithm>

#include "core/ir/affine.h"
#include "stream_xform/direct/obstacle.h"
#include "stream_xform/organise/row_kernel.h"

namespace sf95c::xform {
namespace {

using Offset = std::array<std::int64_t, 2>;

// Beyond these, the halo costs more than a load of its own.
constexpr Offset widest_halo = {128, 8};
constexpr int most_fields = 16;
constexpr int longest_pace = 8;

Box moved(Box box, const Offset& by) {
  for (const int side : {0, 1}) {
    box.low.at(side) += by.at(side);
    box.high.at(side) += by.at(side);
  }
  return box;
}

Box hull(const Box& a, const Box& b) {
  return {{std::min(a.low[0], b.low[0]), std::min(a.low[1], b.low[1])},
          {std::max(a.high[0], b.high[0]), std::max(a.high[1], b.high[1])}};
}

class Organiser {
 public:
  Organiser(const Trial& trial, const Tiler& tiler)
      : nest_(trial.nest),
        mapping_(trial.mapping),
        context_(trial.context),
        tiler_(tiler),
        boxes_(nest_.members.size()),
        stage_of_(nest_.members.size()),
        nodes_(nest_.members.size()) {}

  Stages run() {
    find_boxes();
    for_each_site([&](const Member& member, Site site) {
      if (member.loads(site.access) && !member.feeds[site.access]) add_load(site);
    });
    for (Sheet& sheet : result_.sheets) sheet.pace = sheet.fields > 1 ? sheet.pace : 1;
    for (int member = 0; member < std::ssize(nest_.members); ++member) {
      if (boxes_[member]) translate(member);
    }
    for_each_site([&](const Member& member, Site site) {
      if (member.is_kept[site.access] && !is_packed_.contains(site)) add_store(site);
    });
    if (mapping_.weaves && std::ranges::count(result_.sheets, 1, &Sheet::pace) == std::ssize(result_.sheets))
      throw Obstacle("it has no records");
    for (Stage& stage : result_.stages) {
      stage.body.reductions.resize(result_.reductions.size());
      for (std::size_t number = 0; number < result_.reductions.size(); ++number) {
        const NodeId own = stage.body.reductions[number].value;
        (stage.body.reductions[number] = result_.reductions[number]).value = own;
      }
    }
    return std::move(result_);
  }

 private:
  /// Where a load lies in its sheet.
  struct Place {
    int sheet = 0;
    Offset offset = {};
    int field = 0;
  };

  template <class Visit>
  void for_each_site(Visit&& visit) const {
    for (int member = 0; member < std::ssize(nest_.members); ++member) {
      for (int access = 0; access < std::ssize(nest_.members[member].forms); ++access)
        visit(nest_.members[member], Site{member, access});
    }
  }

  Offset in_tile(const Vector& distance) const {
    return {distance[mapping_.across], mapping_.along == no_loop ? 0 : distance[mapping_.along]};
  }

  /// One that has more iterations than the strips do runs the last few again with the next strip.
  Box whole_of(const Member& member) const {
    Vector more;
    for (int loop = 0; loop < nest_.depth(); ++loop) {
      more.push_back(ir::constant_difference(member.loops[loop].trips, nest_.loops[loop].trips).value());
      if (mapping_.is_host(loop) && more.back() != 0)
        throw Obstacle("a nest that is stored would need a halo");
    }
    return {{}, in_tile(more)};
  }

  void find_boxes() {
    for (int number = static_cast<int>(nest_.members.size()) - 1; number >= 0; --number) {
      const Member& member = nest_.members[number];
      std::optional<Box>& box = boxes_[number];
      if (member.is_root()) box = whole_of(member);
      for (int access = 0; box && access < std::ssize(member.forms); ++access) {
        const std::optional<Feed>& feed = member.feeds[access];
        if (!feed || !member.loads(access)) continue;
        const Box needed = moved(*box, in_tile(feed->distance));
        boxes_[feed->from.member] = hull(boxes_[feed->from.member].value_or(needed), needed);
      }
    }
  }

  /// Elements from the one to the other, if they are fields of one record.
  std::optional<int> field_of(const Form& first, const Form& other) const {
    if (mapping_.along != no_loop || !(context_.passes.has(Pass::packing) || mapping_.weaves))
      return std::nullopt;
    if (first.array != other.array || first.matrix != other.matrix || !first.moves_with(mapping_.across))
      return std::nullopt;
    for (std::size_t d = 1; d < first.offsets.size(); ++d) {
      if (ir::constant_difference(first.offsets[d], other.offsets[d]) != 0) return std::nullopt;
    }
    const std::optional<std::int64_t> gap = ir::constant_difference(other.offsets[0], first.offsets[0]);
    return gap && std::abs(*gap) < widest_record(first) ? std::optional<int>(*gap) : std::nullopt;
  }

  std::int64_t widest_record(const Form& form) const {
    const std::int64_t pace = std::abs(form.matrix[0][mapping_.across]);
    return pace == 0 ? most_fields : std::min<std::int64_t>(pace, most_fields);
  }

  /// 1 unless the form's records can be woven.
  int pace_of(const Form& form) const {
    const int bytes = isa::size_of(context_.program.variables[form.array].type);
    const std::int64_t pace = form.stride(mapping_.across, context_.program).integer().value_or(0) / bytes;
    const bool is_dense = context_.program.variables[form.array].dimensions[0].stride.integer() == bytes;
    return mapping_.weaves && is_dense && pace > 1 && pace <= longest_pace ? static_cast<int>(pace) : 1;
  }

  /// A stream may take in elements that no reference names only if the nest leaves its array alone.
  bool is_stored(ir::VariableId array) const {
    bool found = false;
    for_each_site([&](const Member& member, Site site) {
      found = found || (member.is_kept[site.access] && nest_.form(site).array == array);
    });
    return found;
  }

  bool joins_weave(Sheet& sheet, Site site, Place& place) const {
    const Form& first = nest_.form(sheet.sites.front());
    const Form& form = nest_.form(site);
    if (first.array != form.array || first.matrix != form.matrix || sheet.box != boxes_[site.member])
      return false;
    const ir::Variable& array = context_.program.variables[form.array];
    ir::Expr bytes = wide(0);
    for (std::size_t d = 0; d < form.offsets.size(); ++d)
      bytes = bytes + ir::tidy(form.offsets[d] - first.offsets[d]) * array.dimensions[d].stride;
    const std::optional<std::int64_t> gap = (bytes / wide(isa::size_of(array.type))).integer();
    return gap && std::abs(*gap) < 2 * most_fields &&
           widen(sheet, static_cast<int>(*gap), 2 * most_fields, place);
  }

  static bool widen(Sheet& sheet, int field, std::int64_t widest, Place& place) {
    const int first = std::min(sheet.first_field, field);
    const int fields = std::max(sheet.first_field + sheet.fields, field + 1) - first;
    if (fields > widest) return false;
    sheet.first_field = first;
    sheet.fields = fields;
    place.field = field;
    return true;
  }

  bool joins_record(Sheet& sheet, Site site, Place& place) const {
    if (!context_.passes.has(Pass::packing)) return false;
    const std::optional<int> field = field_of(nest_.form(sheet.sites.front()), nest_.form(site));
    if (!field || sheet.box != boxes_[site.member] || shifted_.contains(place.sheet)) return false;
    return widen(sheet, *field, std::min(widest_record(nest_.form(site)), 2 * std::ssize(sheet.sites) + 2),
                 place);
  }

  bool joins_box(Sheet& sheet, Site site, Place& place) {
    const Form& first = nest_.form(sheet.sites.front());
    std::optional<Vector> gap = distance(first, nest_.form(site));
    if (!gap && !is_stored(first.array))
      gap = flat_distance(first, nest_.form(site), {mapping_.order.rbegin(), mapping_.order.rend()});
    if (!gap || sheet.fields > 1) return false;
    for (int loop = 0; loop < nest_.depth(); ++loop) {
      if (mapping_.is_host(loop) && (*gap)[loop] != 0) return false;
    }
    const Offset offset = in_tile(*gap);
    const Box needed = moved(boxes_[site.member].value(), offset);
    const Box box = hull(sheet.box, needed);
    if (needed != sheet.box || offset != Offset{}) {
      if (!context_.passes.has(Pass::sharing) || sheet.is_one_for_each_row) return false;
      if (box.high[0] - box.low[0] > widest_halo[0] || box.high[1] - box.low[1] > widest_halo[1])
        return false;
      if (!context_.passes.has(Pass::swizzle) &&
          (needed.low[0] - sheet.box.low[0]) % context_.machine.block_words() != 0)
        return false;
      shifted_.insert(place.sheet);
    }
    sheet.box = box;
    place.offset = offset;
    return true;
  }

  void add_load(Site site) {
    const Form& form = nest_.form(site);
    if (!form.moves_with(mapping_.across) && !form.moves_with(mapping_.along)) return;
    Place& place = places_[site];
    for (; place.sheet < std::ssize(result_.sheets); ++place.sheet) {
      Sheet& sheet = result_.sheets[place.sheet];
      if (sheet.pace > 1 ? !joins_weave(sheet, site, place)
                         : !joins_box(sheet, site, place) && !joins_record(sheet, site, place))
        continue;
      sheet.sites.push_back(site);
      return;
    }
    result_.sheets.push_back({.box = boxes_[site.member].value(),
                              .sites = {site},
                              .is_loaded = true,
                              .is_one_for_each_row = !form.moves_with(mapping_.across),
                              .pace = is_stored(form.array) ? 1 : pace_of(form)});
  }

  /// The node that reads a sheet, with the stage's first iteration at `corner` of it.
  NodeId read(Stage& stage, int number, const Offset& corner, ir::Type type, int field = 0) {
    Sheet& sheet = result_.sheets[number];
    const std::int64_t words = sheet.is_one_for_each_row ? 0 : corner[0] - sheet.box.low[0];
    const auto rest = static_cast<int>(words % context_.machine.block_words());
    if (rest != 0 && !context_.passes.has(Pass::swizzle)) throw Obstacle("it needs a swizzle");
    const View view{number, corner[1] - sheet.box.low[1], words - rest};
    sheet.has_sub_streams = sheet.has_sub_streams || view.rows != 0;
    const auto access = static_cast<int>(std::ranges::find(stage.views, view) - stage.views.begin());
    if (access == std::ssize(stage.views)) {
      stage.views.push_back(view);
      stage.body.accesses.emplace_back();
    }
    const int offset = rest + field - sheet.first_field;
    Dataflow& flow = stage.body.flow;
    for (NodeId id = 0; id < flow.size(); ++id) {
      if (flow[id].kind == Node::Kind::load && flow[id].access == access && flow[id].offset == offset)
        return id;
    }
    return flow.add({.kind = Node::Kind::load, .type = type, .access = access, .offset = offset});
  }

  /// The sheet to which the stage writes these values.
  int write(Stage& stage, const std::vector<NodeId>& fields) {
    stage.body.accesses.push_back(
        {.stored = fields.front(), .more_fields = {fields.begin() + 1, fields.end()}});
    stage.views.push_back({static_cast<int>(result_.sheets.size())});
    result_.sheets.push_back({.box = stage.box, .fields = static_cast<int>(fields.size())});
    return stage.views.back().sheet;
  }

  NodeId stored_by(Site site) const { return nodes_[site.member][nest_.access(site).stored]; }

  NodeId fed(int stage_number, const Feed& feed) {
    Stage& stage = result_.stages[stage_number];
    Stage& producer = result_.stages[stage_of_[feed.from.member]];
    const NodeId value = stored_by(feed.from);
    if (&producer == &stage) return value;
    if (producer.body.flow[value].is_invariant())
      return stage.body.flow.invariant(producer.body.flow[value].expr);
    const auto [entry, is_new] = passed_.try_emplace(feed.from);
    if (is_new) {
      entry->second = write(producer, {value});
      result_.sheets.back().sites = {feed.from};
    }
    return read(stage, entry->second, moved(stage.box, in_tile(feed.distance)).low,
                producer.body.flow[value].type);
  }

  NodeId loaded(Stage& stage, Site site) {
    const ir::Type type = nest_.access(site).element.type();
    if (const auto place = places_.find(site); place != places_.end()) {
      return read(stage, place->second.sheet, moved(stage.box, place->second.offset).low, type,
                  place->second.field);
    }
    if (std::ranges::count(nest_.dependences, site, &Dependence::load) > 0)
      throw Obstacle("the host would read what the strips write");
    const ir::Expr element = nest_.form(site).element_at(tiler_.origin(), context_.program);
    return stage.body.flow.add({.kind = Node::Kind::counter,
                                .type = type,
                                .access = static_cast<int>(CounterRole::host),
                                .expr = element});
  }

  NodeId counter(Stage& stage, const Member& member, int loop) const {
    const CounterRole role = loop == mapping_.across  ? CounterRole::across
                             : loop == mapping_.along ? CounterRole::along
                                                      : CounterRole::host;
    const ir::Expr first = tiler_.counter_at(
        member, loop, role == CounterRole::host ? 0 : stage.box.low.at(static_cast<int>(role)));
    return stage.body.flow.add({.kind = Node::Kind::counter,
                                .type = first.type(),
                                .access = static_cast<int>(role),
                                .offset = static_cast<int>(member.loops[loop].step),
                                .expr = first});
  }

  void translate(int number) {
    const Member& member = nest_.members[number];
    if (result_.stages.empty() || result_.stages.back().box != boxes_[number] || nest_.is_kernel_set)
      result_.stages.push_back({boxes_[number].value()});
    stage_of_[number] = static_cast<int>(result_.stages.size()) - 1;
    Stage& stage = result_.stages.back();
    std::vector<NodeId>& nodes = nodes_[number];
    nodes.resize(member.body.flow.size(), no_node);
    for (NodeId id = 0; id < member.body.flow.size(); ++id) {
      if (!member.live[id]) continue;
      const Node& node = member.body.flow[id];
      if (node.is_invariant()) {
        nodes[id] = stage.body.flow.invariant(node.expr);
      } else if (node.kind == Node::Kind::counter) {
        nodes[id] = counter(stage, member, member.loop_of_counter[id]);
      } else if (node.kind == Node::Kind::load) {
        const std::optional<Feed>& feed = member.feeds[node.access];
        nodes[id] = feed ? fed(stage_of_[number], *feed) : loaded(stage, {number, node.access});
      } else {
        std::vector<NodeId> operands = node.operands;
        for (NodeId& operand : operands) operand = nodes[operand];
        nodes[id] = stage.body.flow.add_operation(node.op, std::move(operands));
      }
    }
    for (const Reduction& reduction : member.body.reductions) {
      stage.body.reductions.resize(result_.reductions.size());
      stage.body.reductions.push_back({.value = nodes[reduction.value]});
      result_.reductions.push_back(reduction);
    }
  }

  /// The stores of the same member to the elements on either side make a record with it.
  void add_store(Site site) {
    const Member& member = nest_.members[site.member];
    std::map<int, Site> by_field;
    for (int access = 0; access < std::ssize(member.forms); ++access) {
      const std::optional<int> field = field_of(nest_.form(site), member.forms[access]);
      if (field && member.is_kept[access] && !is_packed_.contains({site.member, access}))
        by_field[*field] = {site.member, access};
    }
    by_field[0] = site;
    int first = 0;
    while (by_field.contains(first - 1)) --first;
    std::vector<Site> sites;
    std::vector<NodeId> values;
    for (int field = first;
         by_field.contains(field) && (field <= 0 || field - first < widest_record(nest_.form(site)));
         ++field) {
      is_packed_.insert(sites.emplace_back(by_field.at(field)));
      values.push_back(stored_by(sites.back()));
    }
    const bool is_passed = sites.size() == 1 && passed_.contains(site);
    Sheet& sheet =
        result_.sheets[is_passed ? passed_.at(site) : write(result_.stages[stage_of_[site.member]], values)];
    if (sheet.fields == pace_of(nest_.form(site))) sheet.pace = sheet.fields;
    if (sheet.fields > sheet.pace && !context_.passes.has(Pass::packing))
      throw Obstacle("a record is stored in part");
    sheet.sites = std::move(sites);
    sheet.is_stored = true;
  }

  const Nest& nest_;
  const Mapping& mapping_;
  const Context& context_;
  const Tiler& tiler_;
  Stages result_;

  // For each member.
  std::vector<std::optional<Box>> boxes_;  ///< Absent if nothing needs it.
  std::vector<int> stage_of_;
  std::vector<std::vector<NodeId>> nodes_;  ///< What each of its nodes has become.

  std::map<Site, Place> places_;
  std::map<Site, int> passed_;  ///< The sheets that carry stores to later stages.
  std::set<int> shifted_;       ///< Sheets that are read at several offsets.
  std::set<Site> is_packed_;
};

}  // namespace

Stages organise_rows(const Trial& trial, const Tiler& tiler) {
  return Organiser(trial, tiler).run();
}

}  // namespace sf95c::xform
