#include "stream_xform/lower/kernel/kernel_builder.h"

#include <fmt/format.h>

#include <algorithm>

#include "backend/plan/thresholds.h"
#include "stream_xform/lower/kernel/scan_node.h"
#include "stream_xform/lower/kernel/slice_homes.h"

namespace sf95c::xform {
namespace {

using ir::Op;
using ir::Type;
using Key = StreamKey::Kind;
using StreamKind = isa::KernelStream::Kind;

bool uses_streams(const Steps& steps) {
  return std::ranges::any_of(steps, [](const isa::KernelStep& step) {
    const auto* loop = std::get_if<isa::KernelLoop>(&step);
    return loop != nullptr ? uses_streams(loop->body)
                           : isa::uses_stream(std::get<isa::KernelOp>(step).action);
  });
}

class KernelBuilder {
 public:
  KernelBuilder(const KernelSource& source, const WorkList& work, int begin, int end, const Machine& machine,
                Swizzles& swizzles)
      : source_(source),
        body_(source.body),
        flow_(source.body.flow),
        work_(work),
        begin_(begin),
        end_(end),
        swizzles_(swizzles),
        loops_(source.shape, body_.reductions, machine),
        kernel_(loops_.kernel),
        slices_(source.body, source.slices, work, begin, end, source.scratchpad_words, loops_, swizzles),
        between_{.level = loops_.innermost(), .is_exact = true, .is_read = false} {
    if (slices_.scratchpad_words() > machine.clusters.scratchpad_words) {
      kernel_.refuse(
          {.cause = fmt::format(
               "the arrays of its inner loops need {} words at once, and clusters.scratchpad_words is {}",
               slices_.scratchpad_words(), machine.clusters.scratchpad_words),
           .lacks = "clusters.scratchpad_words"});
    }
  }

  KernelDraft build() {
    for (int position = begin_; position < end_; ++position) expect(work_[position]);
    for (int position = begin_; position < end_ && !kernel_.is_refused(); ++position) {
      slices_.open_at(position);
      add(work_[position]);
      slices_.close_at(position);
    }
    KernelDraft draft = loops_.finish();
    draft.scratchpad_words = static_cast<int>(slices_.scratchpad_words());
    draft.slices_in_scratchpad = slices_.in_scratchpad();
    return draft;
  }

 private:
  StreamPort& port_of(int access) {
    return ports_
        .try_emplace(access, source_.ports[access], StreamKey{Key::loaded, access},
                     StreamKey{Key::stored, access}, loops_, swizzles_)
        .first->second;
  }

  bool is_streamed(const Node& node) const {
    return node.kind == Node::Kind::load || (node.kind == Node::Kind::gather && !node.is_inner_gather() &&
                                             !body_.accesses[node.access].is_conditional);
  }

  void expect(const Work& work) {
    for (const NodeId input : work.inputs) {
      if (is_streamed(flow_[input])) port_of(flow_[input].access).expect_load(flow_[input].offset);
    }
    if (work.kind == Work::Kind::put_value) port_of(work.number).expect_store();
    // A gather must find an index in every word of a stream that has several in each round.
    if (!work.gathers.empty() ||
        (work.kind == Work::Kind::put_index && !body_.accesses[work.number].more_indices.empty()))
      loops_.is_masked = false;
  }

  void add(const Work& work) {
    std::vector<Values> inputs;
    inputs.reserve(work.inputs.size());
    for (const NodeId input : work.inputs) {
      if (!flow_[input].is_inner_gather()) inputs.push_back(value_of(input));
    }
    present_ = &work;
    switch (work.kind) {
      case Work::Kind::put_indices:
      case Work::Kind::compute: compute(work.number, inputs); break;
      case Work::Kind::put_value: put_value(work.number, inputs); break;
      case Work::Kind::put_index: put_index(work.number, std::move(inputs)); break;
      case Work::Kind::put_input: put({Key::input, work.number, work.part}, inputs); break;
      case Work::Kind::reduce: reduce(work.number, inputs); break;
    }
    for (const NodeId result : work.results) {
      if (!work_.is_read_from(result, end_) || work_.record_of(result).back() != result) continue;
      std::vector<Values> fields;
      for (const NodeId field : work_.record_of(result)) fields.push_back(value_of(field));
      put({Key::node, work_.record_of(result).front()}, fields);
    }
  }

  // Streams

  /// To a stream that has no port.
  void put(StreamKey key, const std::vector<Values>& fields) {
    Port port = between_;
    port.is_exact = fields.size() == 1;
    StreamPort(port, {}, key, loops_, swizzles_).store(fields);
  }

  /// A word, and its condition.
  void put_if(StreamKey key, const std::vector<Values>& inputs) {
    kernel_.write_if(loops_.inside(), kernel_.add_stream(key, true, StreamKind::conditional), inputs[1][0],
                     inputs[0][0]);
  }

  void put_value(int access, const std::vector<Values>& inputs) {
    if (body_.accesses[access].is_conditional) return put_if({Key::stored, access}, inputs);
    // Later work may need the old words, although this output does not.
    for (auto& [number, port] : ports_) {
      if (source_.ports[access].ring && source_.ports[number].ring == source_.ports[access].ring &&
          port.is_loaded())
        port.open();
    }
    port_of(access).store(inputs);
  }

  void put_index(int access, std::vector<Values> inputs) {
    const bool has_fields = !body_.accesses[access].more_indices.empty();
    if (!has_fields && inputs.size() > 1) return put_if({Key::index, access}, inputs);
    for (int copy = 0; has_fields && copy < loops_.copies(); ++copy) {
      for (Values& index : inputs) index[copy] = first_unless_live(index[copy], copy, loops_.inside());
    }
    put({Key::index, access}, inputs);
  }

  // Values

  Steps& steps_of(int scope) { return scope == whole_body ? loops_.inside() : inner_steps_.at(scope); }

  Values in_all_copies(Value value) const { return Values(loops_.copies(), value); }

  const Values& value_of(NodeId id) {
    if (const auto known = values_.find(id); known != values_.end()) return known->second;
    const Node& node = flow_[id];
    if (node.is_invariant()) return values_[id] = in_all_copies(kernel_.bring_in(node.expr));
    if (node.kind == Node::Kind::counter) return values_[id] = counter(node);
    if (node.kind == Node::Kind::position) return values_[id] = {position(node)};
    if (is_streamed(node)) {
      const std::optional<int> beside = source_.ports[node.access].beside;
      StreamPort& port = port_of(node.access);
      return values_[id] =
                 beside ? port.load_from_neighbours(node.offset, port_of(*beside)) : port.load(node.offset);
    }
    if (node.kind == Node::Kind::result && values_.contains(node.operands[0]))
      return values_[id] = values_.at(node.operands[0]);
    if (node.is_inner_gather()) return values_[id] = gathered(node);
    if (node.scope != whole_body) {
      compute(id, operands_of(id));
      return values_.at(id);
    }
    take_from_earlier_kernel(work_.record_of(id));
    return values_.at(id);
  }

  void take_from_earlier_kernel(const std::vector<NodeId>& record) {
    Port port = between_;
    port.is_read = true;
    port.fields = static_cast<int>(record.size());
    port.is_exact = port.fields == 1;
    StreamPort stream(port, {Key::node, record.front()}, {}, loops_, swizzles_);
    for (int field = 0; field < port.fields; ++field) values_[record[field]] = stream.load(field);
  }

  std::vector<Values> operands_of(NodeId id) {
    std::vector<Values> operands;
    for (const NodeId operand : flow_[id].operands) operands.push_back(value_of(operand));
    return operands;
  }

  Values counter(const Node& node) {
    Values values(loops_.copies());
    for (int copy = 0; copy < loops_.copies(); ++copy)
      values[copy] = loops_.counter(node.access, node.first, node.step, copy);
    return values;
  }

  Value position(const Node& node) {
    const Value value = kernel_.across_clusters(ir::integer(0), ir::integer(1));
    if (node.offset >= 0)
      kernel_.compute(kernel_.before, Op::add, Type::i32,
                      {value, kernel_.earlier(kernel_.before, node.offset)}, value);
    kernel_.advance(loops_.frames.back().advance, value, ir::integer(kernel_.clusters));
    return value;
  }

  void compute(NodeId id, const std::vector<Values>& inputs) {
    const Node& node = flow_[id];
    Steps& steps = steps_of(node.scope);
    switch (node.kind) {
      case Node::Kind::scan:
        if (node.chain && !values_.contains(id)) {
          for (const auto& [member, value] : write_chain(loops_, body_, body_.chains[*node.chain], inputs))
            values_.try_emplace(member, Values{value});
        }
        if (node.chain) break;
        values_[id] = {write_scan_node(loops_, body_, node, inputs[0][0],
                                       inputs.size() > 1 ? inputs[1][0] : isa::no_value)};
        break;
      case Node::Kind::gather: {
        const isa::Bits stream =
            kernel_.add_stream({Key::loaded, node.access}, false, StreamKind::conditional);
        values_[id] = {kernel_.read_if(steps, stream, inputs[0][0])};
        break;
      }
      case Node::Kind::read:
        values_[id] = slices_.read(steps, node, inputs.empty() ? Values{} : index_of(node, inputs[0], steps));
        break;
      case Node::Kind::write:
        slices_.write(steps, node, inputs.size() > 1 ? index_of(node, inputs[0], steps) : Values{},
                      inputs.back());
        break;
      case Node::Kind::accumulate: accumulate(steps, node.offset, inputs[0]); break;
      case Node::Kind::loop: add_inner_loop(node.access); break;
      default: values_[id] = operate(id, steps, inputs); break;
    }
  }

  Value has_iteration(int copy) {
    while (std::ssize(has_iteration_) <= copy)
      has_iteration_.push_back(loops_.has_iteration(static_cast<int>(has_iteration_.size())));
    return has_iteration_[copy];
  }

  /// Index 0, for an iteration that the source does not have.
  Value first_unless_live(Value index, int copy, Steps& steps) {
    const Value counts = has_iteration(copy);
    return counts == isa::no_value ? index
                                   : kernel_.compute(steps, Op::select, Type::i32,
                                                     {counts, index, kernel_.bring_in(ir::integer(0))});
  }

  /// An iteration that the source does not have may find anything in the streams, even an index that an
  /// earlier kernel has tested. It must still keep to its own slice.
  Values index_of(const Node& effect, Values index, Steps& steps) {
    const Node& source = flow_[effect.operands.front()];
    if (source.kind == Node::Kind::counter || source.is_invariant()) return index;
    for (int copy = 0; copy < loops_.copies(); ++copy)
      index[copy] = first_unless_live(index[copy], copy, steps);
    return index;
  }

  /// Copies with the same operands share the operation.
  Values operate(NodeId id, Steps& steps, const std::vector<Values>& inputs) {
    const Node& node = flow_[id];
    Values values;
    std::vector<Value> before;
    for (int copy = 0; copy < loops_.copies(); ++copy) {
      std::vector<Value> operands;
      operands.reserve(inputs.size());
      for (const Values& each : inputs) operands.push_back(each[copy]);
      values.push_back(operands == before ? values.back()
                       : node.is_lookup()
                           ? look_up(steps, node, operands[0])
                           : kernel_.compute(steps, node.op, flow_.operation_type(id), operands));
      before = std::move(operands);
    }
    return values;
  }

  Value look_up(Steps& steps, const Node& node, Value index) {
    const Port& port = source_.ports[node.access];
    const bool is_in_srf = body_.accesses[node.access].way == BodyAccess::Way::in_srf;
    const auto [table, is_new] = tables_.try_emplace(node.access);
    if (is_new)
      table->second = kernel_.add_stream({Key::table, node.access}, false,
                                         is_in_srf ? StreamKind::indexed : StreamKind::sequential);
    if (is_in_srf) return kernel_.read_at(steps, table->second, index);
    if (is_new) loops_.fill_table(table->second, node.offset, port.table_words);
    if (port.table_first)
      index = kernel_.compute(steps, Op::subtract, Type::i32, {index, kernel_.bring_in(port.table_first)});
    return kernel_.read_scratchpad(steps, node.offset, index);
  }

  // Inner loops

  /// New variables that start with the node's first operand. Copies of a counter that start alike share one.
  void start_variable(NodeId id, Steps& outside) {
    const Values first = value_of(flow_[id].operands[0]);
    Values& variables = values_[id];
    for (std::size_t copy = 0; copy < first.size(); ++copy) {
      const bool is_shared =
          copy > 0 && first[copy] == first[copy - 1] && flow_[id].kind == Node::Kind::counter;
      variables.push_back(is_shared ? variables.back() : kernel_.copy(outside, first[copy]));
    }
  }

  void add_inner_loop(int number) {
    const InnerLoop& loop = body_.loops[number];
    Steps& outside = steps_of(loop.scope);
    Steps& steps = inner_steps_[number];
    std::vector<NodeId> variables;
    for (NodeId id = 0; id < flow_.size(); ++id) {
      const Node::Kind kind = flow_[id].kind;
      if (present_->runs[id] && flow_[id].scope == number &&
          (kind == Node::Kind::counter || kind == Node::Kind::recurrence))
        start_variable(variables.emplace_back(id), outside);
    }
    if (loop.scope == whole_body) slices_.begin_loop(number, steps);
    for (const NodeId id : loop.effects) {
      if (present_->runs[id]) compute(id, operands_of(id));
    }
    for (const int access : present_->gathers) {
      if (flow_[body_.accesses[access].index].scope == number) put_inner_indices(access, steps);
    }
    if (loop.scope == whole_body) slices_.end_loop(number, steps);
    advance_variables(variables, steps);
    if (loop.goes_on != no_node && present_->runs[loop.goes_on] && !uses_streams(steps)) {
      const auto test = [&](Steps& after) { return any_iteration(values_.at(loop.goes_on), after); };
      std::ranges::move(kernel_.loop_while_any(loop.trips, steps, test), std::back_inserter(outside));
      return;
    }
    if (loop.trips.integer() >= plan::thresholds::endless_iterations)
      kernel_.refuse({fmt::format("the loop at line {} would never end", loop.source->location.line)});
    outside.emplace_back(kernel_.loop(loop.trips, false, std::move(steps)));
  }

  /// Each iteration of the inner loop has the fields of one copy after those of another, as `gathered` takes
  /// them.
  void put_inner_indices(int access, Steps& steps) {
    std::vector<Values> fields = {value_of(body_.accesses[access].index)};
    for (const NodeId index : body_.accesses[access].more_indices) fields.push_back(value_of(index));
    const isa::Bits stream = kernel_.add_stream({Key::index, access}, true);
    for (int copy = 0; copy < loops_.copies(); ++copy) {
      for (const Values& index : fields)
        kernel_.write(steps, stream, first_unless_live(index[copy], copy, steps));
    }
  }

  Values gathered(const Node& node) {
    const auto [entry, is_new] =
        gathered_.try_emplace(node.access, 1 + body_.accesses[node.access].more_indices.size());
    if (is_new) {
      const isa::Bits stream = kernel_.add_stream({Key::loaded, node.access}, false);
      for (int copy = 0; copy < loops_.copies(); ++copy) {
        for (Values& field : entry->second) field.push_back(kernel_.read(steps_of(node.scope), stream));
      }
    }
    return entry->second[node.offset];
  }

  /// Whether the condition holds in some copy whose iteration the source has.
  Value any_iteration(const Values& condition, Steps& steps) {
    Value any = isa::no_value;
    for (int copy = 0; copy < loops_.copies(); ++copy) {
      Value own = condition[copy];
      if (const Value exists = has_iteration(copy); exists != isa::no_value)
        own = kernel_.compute(steps, Op::bit_and, Type::i32, {own, exists});
      any = copy == 0 ? own : kernel_.compute(steps, Op::bit_or, Type::i32, {any, own});
    }
    return any;
  }

  /// All new values are worked out before any is assigned.
  void advance_variables(const std::vector<NodeId>& variables, Steps& steps) {
    std::map<Value, Value> next;
    for (const NodeId id : variables) {
      const Node& node = flow_[id];
      const bool counts = node.kind == Node::Kind::counter;
      if (!counts && node.operands[1] == id) continue;
      const Values values = counts ? in_all_copies(kernel_.bring_in(ir::convert(node.step, node.type)))
                                   : value_of(node.operands[1]);
      for (int copy = 0; copy < loops_.copies(); ++copy) {
        const Value variable = values_.at(id)[copy];
        if (next.contains(variable)) continue;
        next[variable] = counts ? kernel_.compute(steps, Op::add, node.type, {variable, values[copy]})
                                : kernel_.copy(steps, values[copy]);
      }
    }
    for (const auto& [variable, value] : next) kernel_.copy(steps, value, variable);
  }

  // Reductions

  void accumulate(Steps& steps, int reduction, const Values& terms) {
    for (int copy = 0; copy < loops_.copies(); ++copy)
      kernel_.accumulate(steps, reduction, terms[copy], loops_.has_iteration(copy));
  }

  void reduce(int number, const std::vector<Values>& inputs) {
    const Reduction& reduction = body_.reductions[number];
    if (reduction.op == Op::copy)
      return write_last_value(loops_, number, reduction, inputs[0][0], inputs[1][0]);
    if (reduction.keeps_order) return write_ordered_reduction(loops_, number, reduction, inputs[0][0]);
    accumulate(loops_.inside(), number, inputs[0]);
  }

  const KernelSource& source_;
  const LoopBody& body_;
  const Dataflow& flow_;
  const WorkList& work_;
  int begin_;
  int end_;
  Swizzles& swizzles_;
  KernelLoops loops_;
  KernelWriter& kernel_;
  SliceHomes slices_;
  Port between_;                     ///< For a stream with a word for each iteration.
  std::map<int, StreamPort> ports_;  ///< By access, as is the next.
  std::map<int, isa::Bits> tables_;
  std::map<int, std::vector<Values>> gathered_;  ///< By field.
  const Work* present_ = nullptr;
  std::map<NodeId, Values> values_;
  Values has_iteration_;
  std::map<int, Steps> inner_steps_;  ///< By inner loop.
};

}  // namespace

KernelDraft build_kernel(const KernelSource& source, const WorkList& work, int begin, int end,
                         const Machine& machine, Swizzles& swizzles) {
  return KernelBuilder(source, work, begin, end, machine, swizzles).build();
}

}  // namespace sf95c::xform
