#include "sf95/lower/passing.h"

#include <algorithm>

#include "sf95/error.h"
#include "sf95/lower/conformance.h"

namespace sf95c::sf95 {
namespace {

using ir::Expr;
using ir::Op;

class Call {
 public:
  Call(Code& code, const Unit& callee) : code_(code), callee_(callee) {}

  Value make(const Actuals& actuals, ir::Location location, const Expr& length) {
    for (std::size_t i = 0; i < actuals.size(); ++i) pass(*callee_.dummies[i], actuals[i]);
    const Symbol* result = callee_.result;
    const std::string& name = callee_.heading.name.text;
    Value value;
    Expr returned;
    if (result != nullptr && !result->parameters.empty()) {
      value = hold_result(*result, length, location);
    } else if (result != nullptr || callee_.has_alternate_returns) {
      const Type type = result != nullptr ? result->type : Type{};
      returned = code_.temporary(name, callee_.returned.empty() ? type.machine() : ir::Type::i64);
      if (callee_.returned.empty()) value = scalar_value(type, returned);
    }
    code_.add(ir::Call{callee_.procedure, std::move(arguments_), returned, std::move(trusted_)});
    if (!callee_.returned.empty()) value = receive(returned);
    value.location = location;
    for (const Code::Work& work : afterwards_) work();
    return value;
  }

 private:
  /// `length` is that of its elements, as the caller knows it.
  Value holder_for(const Symbol& symbol, const Expr& length) {
    Type type = symbol.type;
    if (!type.bytes().is_constant()) type.length = symbol.descriptor->has_deferred_length ? Expr{} : length;
    return temporary_holder(code_, type, static_cast<int>(symbol.shape.size()), symbol.is_pointer);
  }

  void pass_descriptor(const Value& holder) {
    for (const Expr& part : descriptor_of(holder)->parts) arguments_.push_back(ir::address_of(part));
  }

  Value hold_result(const Symbol& result, const Expr& length, ir::Location location) {
    if (result.descriptor) {
      Expr told = callee_.returned_length;
      if (told && !told.is_constant()) {
        told = code_.temporary("length", ir::Type::i32);
        afterwards_.emplace_back(
            [this, told] { code_.assign(told, callee_.returned_length, Author::compiler); });
      }
      Value holder = holder_for(result, told);
      pass_descriptor(holder);
      if (result.is_allocatable) holder.place->is_whole = false;  // so its bounds start at 1
      return holder;
    }
    Type type = result.type;
    const bool has_assumed_length = result.parameters.size() > 1;
    if (has_assumed_length && !length)
      fail(location, "this function takes its length from its caller", "declare it here as CHARACTER*n");
    if (has_assumed_length) type.length = length;
    Exprs extents;
    for (const Bounds& bounds : result.shape) extents.push_back(bounds.extent());
    Value buffer = new_temporary(code_, type, extents);
    arguments_.push_back(address_of(buffer));
    if (has_assumed_length) arguments_.push_back(length);
    return buffer;
  }

  Value receive(const Expr& address) {
    Type type = callee_.result->type;
    Exprs extents = callee_.returned;
    if (type.is_text()) {
      type.length = extents.front();
      extents.erase(extents.begin());
    }
    code_.release_at_end_of_block(address);
    Value result = view_of(code_, address, type, shape_from_one(extents));
    code_.at_end_of_block([&code = code_, result] { free_components(code, result); });
    return result;
  }

  /// An element of a named constant has been folded, so it has no address.
  bool has_address(const Value& value) const {
    return value.place && !value.place->is_scattered &&
           (value.type.is_addressed() || !code_.program.variables[value.place->variable].is_constant);
  }

  /// TRIM(s) and (s) lie in `s`, which the call may change.
  bool is_private_text(const Value& value) const {
    if (!value.type.is_text() || value.is_array() || value.scalar().kind() != Expr::Kind::address)
      return false;
    const ir::Variable& holder = code_.program.variables[value.scalar().variable()];
    return holder.is_constant || holder.is_temporary;
  }

  void pass_holder(const Symbol& dummy, const Actual& given) {
    const Value& actual = given.value;
    const Expr length = actual ? actual.type.length : ir::integer(0);
    if (dummy.parameters.size() > dummy.descriptor->parts.size()) arguments_.push_back(length);
    if (descriptor_of(actual) != nullptr && is_pointer(actual) == dummy.is_pointer) {
      if (descriptor_of(actual)->has_deferred_length != dummy.descriptor->has_deferred_length)
        fail(given.location, "this and its dummy must both have LEN=:, or neither");
      pass_descriptor(actual);
      return;
    }
    const Value holder = holder_for(dummy, length);
    if (actual && !has_address(actual)) fail(given.location, "a pointer cannot point at this");
    if (actual) require_within_bounds(code_, actual);
    if (actual) point_at(code_, holder, actual);
    pass_descriptor(holder);
  }

  void pass(const Symbol& dummy, const Actual& given) {
    Value actual = given.value;
    if (dummy.is_procedure() && given.procedure) {
      arguments_.push_back(given.procedure);
    } else if (dummy.descriptor && given.is_given()) {
      pass_holder(dummy, given);
    } else if (!actual) {
      for (const Expr& parameter : dummy.parameters) arguments_.push_back(ir::integer(0, parameter.type()));
    } else if (dummy.is_passed_by_value() && actual.type.matches(dummy.type)) {
      // A plain read tells the guard against overlap that the dummy is another name for that variable.
      const Expr value = actual.first();
      const bool is_copy = value.is_read() && (dummy.is_value || !has_address(actual));
      arguments_.push_back(
          is_copy ? code_.remember(value, value.is_element() ? Author::source : Author::compiler) : value);
    } else {
      if (dummy.is_value || (!has_address(actual) && !is_private_text(actual)))
        actual = materialised(code_, actual);
      if (dummy.is_passed_by_value()) {
        arguments_.push_back(view_of(code_, code_.remember(address_of(actual)), dummy.type, {}).scalar());
      } else {
        pass_address(dummy, actual);
      }
    }
  }

  void pass_address(const Symbol& dummy, const Value& actual) {
    const bool needs_packing =
        actual.is_array() && dummy.form != Form::assumed_shape && !actual.place->is_contiguous;
    const Expr address = needs_packing ? pack(dummy, actual) : address_of(actual);
    const Symbol* symbol = actual.place ? actual.place->symbol : nullptr;
    const bool may_be_absent = symbol != nullptr && symbol->is_optional && dummy.is_optional;
    // An array dummy may be given the element after the last, if it takes none.
    if (!may_be_absent && (actual.is_array() || dummy.form == Form::scalar))
      std::ranges::move(ends_of(actual), std::back_inserter(trusted_));
    arguments_.push_back(may_be_absent
                             ? ir::select(ir::combine(Op::not_equal, symbol->presence, ir::integer(0)),
                                          address, symbol->presence)
                             : address);
    if (dummy.type.is_text())
      arguments_.push_back(
          ir::convert(actual.type.is_text() ? actual.type.length : actual.type.bytes(), ir::Type::i32));
    for (int d = 0; dummy.form == Form::assumed_shape && d < actual.rank(); ++d) {
      arguments_.insert(arguments_.end(), {actual.extents[d], actual.place->strides[d]});
    }
  }

  /// Copies in and out, unless the elements turn out to lie side by side.
  Expr pack(const Symbol& dummy, const Value& actual) {
    const Exprs packed = packed_strides(actual.type, shape_from_one(actual.extents));
    Expr has_gaps = ir::integer(0);
    for (int d = 0; d < actual.rank(); ++d) {
      const Expr differs = ir::combine(Op::not_equal, actual.place->strides[d], packed[d]);
      has_gaps = ir::combine(Op::logical_or, has_gaps, differs);
    }
    if (has_gaps.integer() == 0) return address_of(actual);
    has_gaps = code_.remember(ir::combine(Op::logical_and, has_gaps,
                                          ir::combine(Op::greater, size_of(actual.extents), ir::integer(1))));
    const Value buffer = new_array(code_, actual.type, shape_from_one(actual.extents), has_gaps);
    code_.when(
        has_gaps, [&] { copy(code_, buffer, actual); }, {}, Author::compiler);
    if (!dummy.is_in) {
      afterwards_.emplace_back([this, has_gaps, actual, buffer] {
        code_.when(
            has_gaps, [&] { copy(code_, actual, buffer); }, {}, Author::compiler);
      });
    }
    return ir::select(has_gaps, address_of(buffer), address_of(actual));
  }

  Code& code_;
  const Unit& callee_;
  Exprs arguments_;
  Exprs trusted_;
  std::vector<Code::Work> afterwards_;
};

/// An optional array that is absent has no shape.
Exprs elemental_extents(Code& code, const Actuals& actuals) {
  std::vector<Value> values;
  for (const Actual& each : actuals) values.push_back(each.value);
  std::stable_partition(values.begin(), values.end(), [](const Value& each) { return !presence_of(each); });
  return common_extents(code, values);
}

Value call_on_elements(Code& code, const Unit& callee, Actuals actuals, const Exprs& indices) {
  for (Actual& actual : actuals) actual.value = element_of(actual.value, indices);
  return Call(code, callee).make(actuals, {}, {});
}

}  // namespace

Value make_call(Code& code, const Unit& callee, Actuals actuals, ir::Location location, const Expr& length) {
  const Exprs extents = callee.heading.is_elemental ? elemental_extents(code, actuals) : Exprs{};
  if (extents.empty()) return Call(code, callee).make(actuals, location, length);
  if (callee.result == nullptr) {
    for (Actual& actual : actuals) {
      if (actual.value && !actual.value.place) actual.value = materialised(code, actual.value);
    }
    for_each_index(code, extents,
                   [&](const Exprs& indices) { call_on_elements(code, callee, actuals, indices); });
    return {};
  }
  Type type = callee.result->type;
  if (callee.result->form != Form::scalar) fail(location, "an elemental function must give a scalar");
  for (Actual& actual : actuals) actual.value = hoisted(code, std::move(actual.value));
  if (!type.bytes().is_constant()) {  // all elements have the length of the first
    type.length = code.variable("length", ir::integer(0));
    code.when(ir::combine(Op::greater, size_of(extents), ir::integer(0)), [&] {
      code.assign(type.length,
                  call_on_elements(code, callee, actuals, Exprs(extents.size(), ir::integer(1))).type.length);
    });
  }
  const auto at = [&code, &callee, actuals](const Exprs& indices) {
    return call_on_elements(code, callee, actuals, indices).scalar();
  };
  return {type, extents, at, location};
}

}  // namespace sf95c::sf95
