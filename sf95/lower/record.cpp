#include "sf95/lower/record.h"

#include <algorithm>

#include "core/ir/edit.h"
#include "sf95/lower/descriptor.h"

namespace sf95c::sf95 {
namespace {

using ir::Expr;

std::int64_t aligned(std::int64_t offset, std::int64_t alignment) {
  return (offset + alignment - 1) / alignment * alignment;
}

/// Calls `place` with the offset of each part in the record.
Descriptor lay_out_descriptor(const Component& component,
                              const std::function<Expr(std::int64_t offset, const Expr& unset)>& place) {
  std::int64_t offset = component.offset;
  return make_descriptor(component.type, static_cast<int>(component.shape.size()), component.is_pointer,
                         [&](std::string_view, const Expr& unset) {
                           const int size = isa::size_of(unset.type());
                           offset = aligned(offset, size) + size;
                           return place(offset - size, unset);
                         });
}

Descriptor descriptor_at(const ir::Program& program, const Expr& record, const Component& component) {
  return lay_out_descriptor(component, [&](std::int64_t offset, const Expr& unset) {
    return element_at(program, skip_bytes(program, record, ir::integer(offset)),
                      {Category::integer, isa::size_of(unset.type())});
  });
}

Value held_by(Code& code, const Expr& record, const Component& component, ir::Location location) {
  const Expr address = skip_bytes(code.program, record, ir::integer(component.offset));
  auto view = std::ranges::find(code.component_views, address, &Code::ComponentView::address);
  if (view == code.component_views.end()) {
    Exprs copies = record.operands();
    for (Expr& each : copies) each = each.is_constant() ? each : code.temporary("subscript", each.type());
    view = code.component_views.insert(view, {address, record.with_operands(std::move(copies))});
  }
  const Exprs& copies = view->steady_address.operands();
  for (std::size_t d = 0; d < copies.size(); ++d) {
    if (!copies[d].is_constant()) code.assign(copies[d], record.operands()[d], Author::compiler);
  }
  const Descriptor descriptor = descriptor_at(code.program, view->steady_address, component);
  if (view->variable == ir::no_variable) {
    ir::Variable variable =
        view_for(code.program.variables[record.variable()].name + "%" + component.name, descriptor);
    variable.has_aliases = true;
    variable.is_component = component.is_allocatable;
    variable.location = location;
    view->variable = ir::find_view(code.program, variable);
    if (view->variable == ir::no_variable) view->variable = code.program.add(std::move(variable));
  }
  return target_of(code.program, view->variable, descriptor, location);
}

void for_each_component(Code& code, const Value& value, Author author,
                        const std::function<void(const Component&, const Value& part)>& visit) {
  for_each_index(
      code, value.extents,
      [&](const Exprs& indices) {
        const Value record = element_of(value, indices);
        for (const Component& each : value.type.record->components)
          visit(each, component_of(code, record, each));
      },
      author);
}

}  // namespace

void Record::add(Component component, const std::string& given) {
  const Record* inner = component.has_descriptor() ? nullptr : component.type.record;
  const std::int64_t own_alignment =
      component.has_descriptor() ? isa::size_of(ir::Type::i64) : component.type.alignment();
  const ir::Type own_unit = component.has_descriptor() ? ir::Type::i8 : component.type.machine();
  component.offset = aligned(std::ssize(initial), own_alignment);
  initial.resize(component.offset);
  if (component.has_descriptor()) {
    lay_out_descriptor(component, [&](std::int64_t offset, const Expr& unset) {
      initial.resize(offset);
      initial += bytes_of(unset);
      return unset;
    });
  } else {
    const std::size_t end = initial.size() + bytes_of(component.type, component.shape).bits();
    initial += given;
    while (inner != nullptr && initial.size() < end) {
      initial += inner->initial;
      initial.append(inner->bytes - inner->initial.size(), '\0');
    }
    initial.resize(end);
  }
  unit = components.empty() || unit == own_unit ? own_unit : ir::Type::i8;
  alignment = std::max(alignment, own_alignment);
  bytes = aligned(std::ssize(initial), alignment);
  has_initial = has_initial || component.has_initial || (inner != nullptr && inner->has_initial);
  owns_memory = owns_memory || component.is_allocatable || (inner != nullptr && inner->owns_memory);
  components.push_back(std::move(component));
}

Expr access_component(const ir::Program& program, const Expr& record, const Component& component,
                      const Exprs& subscripts) {
  const int unit = isa::size_of(program.variables[record.variable()].type);
  const Exprs strides = packed_strides(component.type, component.shape);
  Expr parts = ir::integer(component.offset / unit);
  for (std::size_t d = 0; d < subscripts.size(); ++d)
    parts = parts + (subscripts[d] - component.shape[d].lower) * ir::integer(*strides[d].integer() / unit);
  return element_at(program, skip_characters(record, parts), component.type);
}

Value component_of(Code& code, const Value& record, const Component& component) {
  Value result;
  if (component.has_descriptor()) {
    result = held_by(code, record.scalar(), component, record.location);
  } else if (record.is_array()) {
    result = {component.type, record.extents,
              [&program = code.program, &component, at = record.at](const Exprs& indices) {
                return access_component(program, at(indices), component, {});
              },
              record.location, record.place};
    if (!result.place) return result;
    result.place->is_whole = result.place->is_contiguous = false;
  } else {
    const Expr address = record.scalar();
    result = {.type = component.type, .location = record.location};
    for (const Bounds& bounds : component.shape) result.extents.push_back(bounds.extent());
    result.at = [&program = code.program, &component, address](Exprs indices) {
      indices.resize(component.shape.size());
      for (std::size_t d = 0; d < indices.size(); ++d)
        indices[d] = indices[d] - ir::integer(1) + component.shape[d].lower;
      return access_component(program, address, component, indices);
    };
    result.place = Place{.variable = address.variable(),
                         .strides = packed_strides(component.type, component.shape),
                         .shape = component.shape,
                         .is_whole = true,
                         .is_contiguous = true};
  }
  result.place->is_component = true;
  if (record.place) {
    result.place->symbol = record.place->symbol;
    result.place->is_behind_pointer = result.place->is_behind_pointer || record.place->is_behind_pointer;
  }
  return result;
}

void copy_record(Code& code, const Value& target, const Value& source) {
  for_each_component(code, target, Author::source, [&](const Component& component, const Value& to) {
    const Value from = component_of(code, source, component);
    if (component.is_pointer) {
      point_at(code, to, from);
    } else if (!component.is_allocatable) {
      copy(code, to, from);
    } else {
      code.when(
          ir::combine(ir::Op::not_equal, descriptor_of(to)->base, descriptor_of(from)->base),
          [&] {
            deallocate(code, to);
            code.when(
                has_target(from),
                [&] {
                  allocate(code, to, from.place->shape, from.type.length);
                  copy(code, to, from);
                },
                {}, Author::compiler);
          },
          {}, Author::compiler);
    }
  });
}

void initialise(Code& code, const Value& value) {
  if (!value.type.is_derived() || !value.type.record->has_initial) return;
  const Record& record = *value.type.record;
  std::string bytes = record.initial;
  bytes.resize(record.bytes);
  const Value defaults = constant_value(code, record.name, value.type, {}, std::move(bytes));
  for_each_component(code, value, Author::source, [&](const Component& component, const Value& part) {
    if (component.has_descriptor()) {
      nullify(code, part);
      return;
    }
    initialise(code, part);
    if (component.has_initial) copy(code, part, component_of(code, defaults, component));
  });
}

void free_components(Code& code, const Value& value) {
  if (!owns_memory(value.type)) return;
  for_each_component(code, value, Author::compiler, [&](const Component& component, const Value& part) {
    if (component.is_allocatable) deallocate(code, part);
    if (!component.has_descriptor()) free_components(code, part);
  });
}

void hoist_component_views(Code& code, ir::Stmt& loop) {
  if (code.component_views.empty() ||
      ir::find_stmt({&loop, 1}, [](const ir::Stmt& each) { return each.as<ir::Call>(); }) != nullptr)
    return;
  const ir::Changes changes(code.program, {&loop, 1});
  const auto can_move = [&](const ir::Stmt& stmt) {
    const auto* assign = stmt.as<ir::Assign>();
    const auto is_of = [&](const Code::ComponentView& view) {
      return std::ranges::count(view.steady_address.operands(), assign->target) > 0;
    };
    if (assign == nullptr || std::ranges::none_of(code.component_views, is_of)) return false;
    bool may_fault = false;
    ir::for_each_node(assign->value, [&](const Expr& node) {
      may_fault = may_fault || node.is_element() || node.is(ir::Op::divide) || node.is(ir::Op::remainder);
    });
    return !may_fault && changes.is_invariant(assign->value);
  };
  const std::function<void(ir::Stmt&)> search = [&](ir::Stmt& stmt) {
    for (ir::Block* block : ir::blocks_of(stmt)) {
      for (ir::Stmt& each : *block) {
        if (can_move(each)) code.append({each});
        search(each);
      }
      std::erase_if(*block, can_move);
    }
  };
  search(loop);
}

}  // namespace sf95c::sf95
