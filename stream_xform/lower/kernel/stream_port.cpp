#include "stream_xform/lower/kernel/stream_port.h"

#include <algorithm>
#include <utility>

namespace sf95c::xform {

using ir::Op;
using ir::Type;

void StreamPort::expect_load(int offset) {
  offsets_[offset] = isa::no_value;
  if (!is_in_rounds() || port_.fields > 1) return;
  const int clusters = kernel_.clusters;
  rounds_ahead_ = std::max(rounds_ahead_, (offset + port_.pace * (clusters - 1)) / clusters + 1 - port_.pace);
  rounds_behind_ = std::max(rounds_behind_, (clusters - 1 - offset) / clusters);
  if (rounds_ahead_ > 0 || port_.pace > 1) loops_.is_masked = false;
}

void StreamPort::expect_store() {
  is_stored_ = true;
  if (port_.pace > 1) loops_.is_masked = false;
}

int StreamPort::row_size() const {
  return (port_.is_jammed ? loops_.shape.jam : 1) * (port_.is_dealt ? loops_.shape.rounds : 1) * port_.fields;
}

int StreamPort::place_in_row(int copy, int field) const {
  const int rounds = loops_.shape.rounds;
  const int jammed = port_.is_jammed ? copy / rounds : 0;
  return (port_.is_dealt ? jammed * rounds + copy % rounds : jammed) * port_.fields + field;
}

/// The offset of a load in a window, as iterations ahead and a field.
std::pair<int, int> StreamPort::split(int offset) const {
  const int field = (offset % port_.fields + port_.fields) % port_.fields;
  return {(offset - field) / port_.fields, field};
}

std::vector<isa::Bits> StreamPort::add_streams(StreamKey key, bool are_outputs) {
  std::vector<isa::Bits> streams;
  for (; std::ssize(streams) < (are_outputs ? port_.outputs : port_.inputs); ++key.part)
    streams.push_back(kernel_.add_stream(key, are_outputs));
  if (port_.is_exact) loops_.offer_as_count(streams.front());
  return streams;
}

Value StreamPort::cursor(const ScratchTile& tile) {
  return loops_.cursor(tile.order == ScratchTile::Order::dealt ? tile.depth : 0,
                       tile.order == ScratchTile::Order::reversed);
}

/// Word `number` of the row at that place in the window.
Value StreamPort::next_word(Steps& steps, int number, int place) {
  if (!port_.filled) return kernel_.read(steps, inputs_[number / port_.fields % inputs_.size()]);
  const ScratchTile& tile = *port_.filled;
  const int word = tile.order == ScratchTile::Order::reversed ? port_.behind + port_.ahead - place : place;
  return kernel_.read_scratchpad(steps, tile.word_of(number) + word, cursor(tile));
}

StreamPort::Row StreamPort::next_row(Steps& steps, int place) {
  Row row(port_.beside ? port_.fields : row_size());
  const Value round = port_.is_dealt || inputs_.empty() ? isa::no_value : next_word(steps, 0, place);
  for (int number = 0; number < std::ssize(row); ++number) {
    row[number] = inputs_.empty()  ? kernel_.bring_in(ir::integer(0))
                  : port_.is_dealt ? next_word(steps, number, place)
                                   : swizzles_.broadcast(kernel_, steps, round, number);
  }
  return row;
}

void StreamPort::write_row(Steps& steps, const Row& row) {
  for (int number = 0; number < std::ssize(row); ++number) {
    if (port_.drained) {
      kernel_.write_scratchpad(steps, port_.drained->word_of(number), cursor(*port_.drained), row[number]);
    } else {
      kernel_.write(steps, outputs_[number / port_.fields % outputs_.size()], row[number]);
    }
  }
}

void StreamPort::open() {
  if (!window_.empty()) return;
  if (port_.is_read) inputs_ = add_streams(input_, false);
  is_in_rounds() ? open_rounds() : open_window();
}

void StreamPort::open_rounds() {
  const isa::Bits stream = inputs_.front();
  if (port_.first_round) {
    Steps skipping;
    kernel_.read(skipping, stream);
    kernel_.before.emplace_back(kernel_.loop(port_.first_round, false, std::move(skipping)));
  }
  Row& window = window_.emplace_back();
  const int kept = rounds_behind_ + rounds_ahead_;
  for (int round = 0; round < kept; ++round)
    window.push_back(round < rounds_behind_ ? kernel_.bring_in(ir::integer(0))
                                            : kernel_.read(kernel_.before, stream));
  for (int word = 0; word < row_size() * port_.pace; ++word)
    window.push_back(kernel_.read(loops_.inside(), stream));

  const auto slide = [&](Steps& steps, Value newest) {
    for (int round = 0; round < kept; ++round)
      kernel_.copy(steps, round + port_.pace + 1 < std::ssize(window) ? window[round + port_.pace] : newest,
                   window[round]);
  };
  slide(loops_.frames.back().advance, window.back());
  if (!port_.spare_rounds) return;
  Steps& spare = loops_.spare_steps(port_.spare_rounds);
  slide(spare, kernel_.read(spare, stream));
}

void StreamPort::open_window() {
  if (port_.filled) fill(*port_.filled, inputs_, kernel_, loops_.prologue, swizzles_);
  const int newest = port_.behind + port_.ahead;
  for (int place = 0; place < newest; ++place)
    window_.push_back(next_row(loops_.frames[port_.level - 1].head, place));
  window_.push_back(port_.reads_ahead ? next_row(loops_.frames[port_.level].head, newest) : Row{});
  if (!is_stored_) slide_window({});
}

void StreamPort::slide_window(const Row& stored) {
  for (int place = 1; place < std::ssize(window_); ++place) {
    const Row& next = is_stored_ && place == port_.behind ? stored : window_[place];
    for (std::size_t word = 0; word < next.size(); ++word)
      kernel_.copy(loops_.frames.back().advance, next[word], window_[place - 1][word]);
  }
}

/// The fields of one woven record come apart in one swizzle.
Value StreamPort::shifted(int offset) {
  if (offsets_.at(offset) != isa::no_value) return offsets_.at(offset);
  std::vector<int> together;
  for (const auto& entry : offsets_) {
    if (entry.first / port_.pace == offset / port_.pace) together.push_back(entry.first);
  }
  std::vector<int> places = together;
  for (int& each : places) each += rounds_behind_ * kernel_.clusters;
  const std::vector<Value> fields = swizzles_.apply(kernel_, loops_.inside(), window_.front(),
                                                    taken_apart(places, port_.pace, kernel_.clusters));
  for (std::size_t i = 0; i < together.size(); ++i) offsets_[together[i]] = fields[i];
  return offsets_.at(offset);
}

/// They are copies, since the window slides before their last use.
Values StreamPort::load(int offset) {
  open();
  const bool has_fields = port_.fields > 1;
  if (is_in_rounds() && !has_fields && std::ssize(window_.front()) > row_size()) {
    if (loops_.copies() > 1) kernel_.refuse({"a jam cannot shift its stream across the clusters"});
    return Values(loops_.copies(), shifted(offset));
  }
  const auto [ahead, field] = is_in_rounds() ? std::pair(0, has_fields ? offset : 0) : split(offset);
  const Row& row = window_[is_in_rounds() ? 0 : port_.behind + ahead];
  Values values(loops_.copies());
  for (int copy = 0; copy < loops_.copies(); ++copy)
    values[copy] = kernel_.copy(loops_.inside(), row[place_in_row(copy, field)]);
  return values;
}

/// The band's border lies in the first cluster, where the rotation wraps from one round to the next.
Values StreamPort::load_from_neighbours(int offset, StreamPort& beside) {
  open();
  beside.open();
  Steps& inside = loops_.inside();
  const auto [ahead, field] = split(offset);
  const Row& theirs = beside.window_[beside.port_.behind + ahead + port_.side * loops_.shape.skew];
  const Value number = kernel_.across_clusters(ir::integer(0), ir::integer(1));
  const Value is_first =
      kernel_.compute(inside, Op::equal, Type::i32, {number, kernel_.bring_in(ir::integer(0))});
  Value for_first = window_[port_.behind + ahead][field];
  const auto wrapped = [&](Value word) {
    return kernel_.compute(inside, Op::select, Type::i32, {is_first, std::exchange(for_first, word), word});
  };
  const auto rotated = [&](Value word) {
    return kernel_.exchange(
        inside, word, {isa::Permutation::Kind::rotate, (kernel_.clusters + port_.side) % kernel_.clusters});
  };
  Values values(loops_.copies());
  for (int turn = 0; turn < loops_.copies(); ++turn) {
    const int round = port_.side < 0 ? turn : loops_.copies() - 1 - turn;
    const Value word = theirs[beside.place_in_row(round, field)];
    values[round] = port_.side < 0 ? wrapped(rotated(word)) : rotated(wrapped(word));
  }
  return values;
}

void StreamPort::store(const std::vector<Values>& fields) {
  Row row;
  for (int copy = 0; copy < loops_.copies(); ++copy) {
    for (const Values& field : fields) row.push_back(field[copy]);
  }
  outputs_ = add_streams(output_, true);
  if (is_in_rounds()) {
    if (port_.pace > 1)
      row = swizzles_.apply(kernel_, loops_.inside(), row, woven_together(port_.pace, kernel_.clusters));
    write_row(loops_.inside(), row);
    if (port_.spare_rounds)
      write_row(loops_.spare_steps(port_.spare_rounds), {kernel_.bring_in(ir::integer(0))});
    return;
  }
  if (port_.is_read || !has_window()) open();
  // Where a wavefront leaves its nest, the clusters store what they have loaded.
  for (int round = 0; loops_.shape.skew > 0 && round < loops_.copies(); ++round) {
    const Value has_iteration = loops_.has_iteration(round);
    for (int word = place_in_row(round, 0); word < place_in_row(round, port_.fields); ++word)
      row[word] = kernel_.compute(loops_.inside(), Op::select, Type::i32,
                                  {has_iteration, row[word], window_[port_.behind][word]});
  }
  if (has_window()) {
    write_row(loops_.inside(), row);
    slide_window(row);
  } else {
    for (std::size_t word = 0; word < row.size(); ++word)
      kernel_.copy(loops_.frames.back().advance, row[word], window_.front()[word]);
    write_row(loops_.frames[port_.level].tail, window_.front());
  }
  if (port_.drained) drain(*port_.drained, outputs_, kernel_, loops_.epilogue, swizzles_);
}

}  // namespace sf95c::xform
