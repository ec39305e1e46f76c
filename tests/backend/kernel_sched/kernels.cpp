#include "tests/backend/kernel_sched/kernels.h"

namespace sf95c::sched::test {

using Kind = isa::Permutation::Kind;

isa::KernelGraph saxpy() {
  Builder k;
  k.begin_loop(across);
  const Value scaled = k.multiply(k.argument(2), k.read(k.input()));
  const Value sum = k.add(scaled, k.read(k.input()));
  k.write(k.output(), sum);
  k.end_loop();
  return k.graph();
}

isa::KernelGraph copy_streams(int count) {
  Builder k;
  k.begin_loop(across);
  for (int stream = 0; stream < count; ++stream) {
    const Value word = k.read(k.input());
    k.write(k.output(), word);
  }
  k.end_loop();
  return k.graph();
}

isa::KernelGraph dot_product() {
  Builder k;
  Value sum = k.real(0);
  k.begin_loop(across);
  const Value x = k.read(k.input());
  k.assign(sum, k.add(sum, k.multiply(x, k.read(k.input()))));
  k.end_loop();
  for (const int distance : {1, 2, 4}) sum = k.add(sum, k.exchange(Kind::butterfly, distance, sum));
  k.result(2, sum);
  return k.graph();
}

isa::KernelGraph arg_max() {
  Builder k;
  const Value best = k.real(-1e30);
  const Value place = k.integer(-1);
  const Value index = k.cluster_number();
  k.begin_loop(across);
  const Value x = k.read(k.input());
  const Value wins = k.compute(Op::greater, Type::f32, x, best);
  k.assign(best, k.compute(Op::select, Type::f32, wins, x, best));
  k.assign(place, k.compute(Op::select, Type::i32, wins, index, place));
  k.assign(index, k.add_integers(index, k.integer(8)));
  k.end_loop();
  const int out = k.output();
  for (const Value value : {best, place, index}) k.write(out, value);
  return k.graph();
}

isa::KernelGraph quotient() {
  Builder k;
  k.begin_loop(across);
  const Value x = k.read(k.input());
  const Value ratio = k.compute(Op::divide, Type::f32, x, k.add(x, k.real(3)));
  k.write(k.output(), ratio);
  k.end_loop();
  return k.graph();
}

isa::KernelGraph filter(int taps) {
  Builder k;
  std::vector<Value> window(taps);
  for (int tap = 0; tap < taps; ++tap) window[tap] = k.real(tap);
  k.begin_loop(across);
  for (int tap = taps - 1; tap > 0; --tap) k.assign(window[tap], window[tap - 1]);
  k.assign(window[0], k.read(k.input()));
  Value sum = k.multiply(window[0], k.real(0.5));
  for (int tap = 1; tap < taps; ++tap) sum = k.add(sum, k.multiply(window[tap], k.real(tap + 0.5)));
  k.write(k.output(), sum);
  k.end_loop();
  return k.graph();
}

isa::KernelGraph stencil() {
  Builder k;
  const int in = k.input();
  const int out = k.output();
  k.begin_loop(counted);
  const Value above = k.read(in);
  const Value centre = k.read(in);
  k.begin_loop(across);
  const Value below = k.read(in);
  const Value left = k.exchange(Kind::rotate, -1, centre);
  const Value sides = k.add(left, k.exchange(Kind::rotate, 1, centre));
  k.write(out, k.multiply(k.add(k.add(sides, above), below), k.real(0.25)));
  k.assign(above, centre);
  k.assign(centre, below);
  k.end_loop();
  k.write(out, above);
  k.end_loop();
  return k.graph();
}

isa::KernelGraph matrix_tile(int rows, int columns, int depth) {
  Builder k;
  const int a = k.input();
  const int b = k.input();
  const int c = k.output();
  const Value index = k.integer(0);
  k.begin_loop({.value = 16});
  k.store(0, index, k.read(a));
  k.assign(index, k.add_integers(index, k.integer(1)));
  k.end_loop();

  k.begin_loop(across);
  std::vector<Value> sums(rows * columns);
  for (Value& sum : sums) sum = k.real(0);
  k.assign(index, k.integer(0));
  k.begin_loop(counted);
  for (int step = 0; step < depth; ++step) {
    const Value round = k.read(b);
    std::vector<Value> left(rows);
    for (int row = 0; row < rows; ++row) left[row] = k.load((step * rows + row) % 16, index);
    for (int column = 0; column < columns; ++column) {
      const Value right = k.exchange(Kind::broadcast, column, round);
      for (int row = 0; row < rows; ++row) {
        const Value sum = sums[column * rows + row];
        k.assign(sum, k.add(sum, k.multiply(left[row], right)));
      }
    }
  }
  k.assign(index, k.add_integers(index, k.integer(1)));
  k.end_loop();
  for (const Value sum : sums) k.write(c, sum);
  k.end_loop();
  return k.graph();
}

isa::KernelGraph tally(bool by_data) {
  Builder k;
  const Value counter = k.integer(0);
  k.begin_loop(across);
  const Value x = k.read(k.input());
  const Value index = by_data ? k.compute(Op::bit_and, Type::i32, x, k.integer(3)) : counter;
  k.store(0, index, k.add(k.load(0, index), x));
  k.assign(counter, k.add_integers(counter, k.integer(1)));
  k.end_loop();
  const int out = k.output();
  for (int word = 0; word < 8; ++word) k.write(out, k.load(word));
  return k.graph();
}

isa::KernelGraph early_and_late_writes() {
  Builder k;
  const int out = k.output();
  k.begin_loop(across);
  const Value early = k.add(k.read(k.input()), k.real(1));
  k.write(out, early);
  k.write(out, k.multiply(k.multiply(early, early), early));
  k.end_loop();
  return k.graph();
}

isa::KernelGraph rotation() {
  Builder k;
  const std::array<Value, 3> values = {k.real(1), k.argument(2), k.cluster_number()};
  k.begin_loop(across);
  const Value first = k.variable();
  k.assign(first, values[0]);
  k.assign(values[0], values[1]);
  k.assign(values[1], values[2]);
  k.assign(values[2], first);
  k.end_loop();
  const int out = k.output();
  for (const Value value : values) k.write(out, value);
  return k.graph();
}

isa::KernelGraph crowded(int count) {
  Builder k;
  const int in = k.input();
  k.begin_loop(across);
  std::vector<Value> values(count);
  for (Value& value : values) value = k.read(in);
  Value sum = k.real(0);
  for (const Value value : values) sum = k.add(sum, value);
  for (auto value = values.rbegin(); value != values.rend(); ++value) sum = k.add(*value, sum);
  k.write(k.output(), sum);
  k.end_loop();
  return k.graph();
}

}  // namespace sf95c::sched::test
