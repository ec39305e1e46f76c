// Making complex numbers, and taking them apart.

#include "sf95/error.h"
#include "sf95/intrinsics/table.h"
#include "sf95/lower/complex.h"

namespace sf95c::sf95 {
namespace {

auto from_parts(std::optional<std::int64_t> usual_kind) {
  return [usual_kind](const Arguments& a) {
    const Type type = a.result(Category::complex, usual_kind);
    if (a[1] && a[0].type.is_complex())
      fail(a[1].location, "the first argument is COMPLEX, and has its imaginary part");
    return a.elemental(type, [part = type.machine()](const Exprs& x) {
      return x[1] ? ir::pair(ir::convert(x[0], part), ir::convert(x[1], part)) : x[0];
    });
  };
}

Value imaginary(const Arguments& a) {
  return a.elemental({Category::real, a[0].type.kind}, [](const Exprs& x) { return imaginary_part(x[0]); });
}

Value conjugated(const Arguments& a) {
  return a.elemental(a[0].type, [](const Exprs& x) { return conjugate(x[0]); });
}

}  // namespace

Intrinsics complex_intrinsics() {
  return {
      {"aimag", "z:z", imaginary},
      {"cmplx", "x:irz y:ir? kind", from_parts({})},
      {"conjg", "z:z", conjugated},
      {"dcmplx", "x:irz y:ir?", from_parts(8)},
  };
}

}  // namespace sf95c::sf95
