#include "stream_xform/lower/kernel/slice_port.h"

#include <algorithm>
#include <utility>

#include "backend/plan/thresholds.h"

namespace sf95c::xform {

SlicePort::SlicePort(const Slice& slice, const LoopBody& body, const std::vector<NodeId>& effects,
                     std::optional<SliceStream> input, std::optional<SliceStream> output, KernelLoops& loops)
    : slice_(slice), input_(input), output_(output), loops_(loops), kernel_(loops.kernel) {
  std::optional<SliceWalk> walk = walk_in_order(slice, body, effects, input.has_value());
  const auto can_serve = [&](const std::vector<Run>& runs, const std::optional<SliceStream>& stream) {
    return runs.empty() || (stream && (stream->is_interleaved || loops.copies() == 1));
  };
  if (!walk || !can_serve(walk->reads, input) || !can_serve(walk->writes, output)) return;
  is_in_srf_ = true;
  walked_words_ = walk->words;
  reader_.runs = std::move(walk->reads);
  writer_.runs = std::move(walk->writes);
}

const SlicePort::Run* SlicePort::Cursor::run_of(int loop) const {
  const auto found = std::ranges::find(runs, loop, &Run::loop);
  return found != runs.end() ? &*found : nullptr;
}

std::int64_t SlicePort::scratchpad_words() const {
  if (slice_.kind == Slice::Kind::table)
    return round_up(ir::wide(slice_.most_words), kernel_.clusters).integer().value();
  return is_in_srf_ ? 0 : slice_.most_words * loops_.copies();
}

int SlicePort::word_of(int copy) const {
  return first_word + (slice_.kind == Slice::Kind::table ? 0 : copy * static_cast<int>(slice_.most_words));
}

void SlicePort::repeat(std::int64_t count, const std::function<void(Steps&)>& step) {
  if (count <= plan::thresholds::most_unrolled_words) {
    for (std::int64_t done = 0; done < count; ++done) step(loops_.inside());
    return;
  }
  Steps body;
  step(body);
  loops_.inside().emplace_back(kernel_.loop(ir::wide(count), false, std::move(body)));
}

Values SlicePort::read_word(Steps& steps) {
  Values values(loops_.copies());
  for (Value& each : values) {
    const bool is_shared = slice_.kind == Slice::Kind::long_table && &each != values.data();
    each = is_shared ? values.front() : kernel_.read(steps, reader_.stream);
  }
  return values;
}

/// Zeros, if there are no values.
void SlicePort::write_word(Steps& steps, const Values& values) {
  for (int copy = 0; copy < loops_.copies(); ++copy)
    kernel_.write(steps, writer_.stream, values.empty() ? kernel_.bring_in(ir::integer(0)) : values[copy]);
}

void SlicePort::read_up_to(std::int64_t end) {
  std::set<std::int64_t> stops = {end};
  for (const Run& run : reader_.runs) {
    if (run.loop == whole_body && run.start >= reader_.next && run.start < end) stops.insert(run.start);
  }
  for (const std::int64_t stop : stops) {
    repeat(stop - reader_.next, [&](Steps& steps) { read_word(steps); });
    if (stop < end) reader_.held[stop] = read_word(loops_.inside());
    reader_.next = std::max(reader_.next, stop < end ? stop + 1 : stop);
  }
}

void SlicePort::write_up_to(std::int64_t end) {
  while (writer_.next < end) {
    const auto held = writer_.held.lower_bound(writer_.next);
    const std::int64_t stop = held != writer_.held.end() ? std::min(held->first, end) : end;
    repeat(stop - writer_.next, [&](Steps& steps) { write_word(steps, {}); });
    if (stop < end) write_word(loops_.inside(), held->second);
    writer_.next = std::min(stop + 1, end);
  }
}

void SlicePort::copy_whole(const SliceStream& stream, bool is_output) {
  const isa::Bits number = kernel_.add_stream(stream.key, is_output);
  const int together = stream.is_interleaved ? loops_.copies() : 1;
  for (int first = 0; first < loops_.copies(); first += together) {
    const Value index = kernel_.copy(loops_.inside(), kernel_.bring_in(ir::integer(0)));
    Steps body;
    for (int copy = first; copy < first + together; ++copy) {
      if (is_output) {
        kernel_.write(body, number, kernel_.read_scratchpad(body, word_of(copy), index));
      } else {
        kernel_.write_scratchpad(body, word_of(copy), index, kernel_.read(body, number));
      }
    }
    kernel_.advance(body, index, ir::integer(1));
    loops_.inside().emplace_back(kernel_.loop(slice_.words, false, std::move(body)));
  }
}

void SlicePort::open() {
  if (slice_.kind == Slice::Kind::table) {
    loops_.fill_table(kernel_.add_stream(input_.value().key, false), first_word, slice_.words);
  } else if (!is_in_srf_) {
    if (input_) copy_whole(*input_, false);
  } else {
    if (!reader_.runs.empty()) reader_.stream = kernel_.add_stream(input_.value().key, false);
    if (!writer_.runs.empty()) writer_.stream = kernel_.add_stream(output_.value().key, true);
  }
}

void SlicePort::close() {
  if (!is_in_srf_) {
    if (output_) copy_whole(*output_, true);
    return;
  }
  if (!reader_.runs.empty()) read_up_to(walked_words_);
  if (!writer_.runs.empty()) write_up_to(walked_words_);
}

void SlicePort::begin_loop(int loop, Steps& iteration) {
  is_in_loop_ = true;
  if (!is_in_srf_) return;
  if (const Run* run = writer_.run_of(loop)) write_up_to(run->start);
  const Run* run = reader_.run_of(loop);
  if (run == nullptr) return;
  read_up_to(run->start);
  for (std::int64_t word = run->start; word < run->start + run->pace; ++word)
    reader_.in_loop[word] = read_word(iteration);
  reader_.next = run->end;
}

void SlicePort::end_loop(int loop, Steps& iteration) {
  is_in_loop_ = false;
  const Run* run = is_in_srf_ ? writer_.run_of(loop) : nullptr;
  if (run == nullptr) return;
  for (std::int64_t word = run->start; word < run->start + run->pace; ++word)
    write_word(iteration, writer_.in_loop[word]);
  writer_.in_loop.clear();
  writer_.next = run->end;
}

Values SlicePort::read(Steps& steps, const Element& element, const Values& index) {
  if (is_in_srf_ && is_in_loop_) return reader_.in_loop.at(element.word);
  if (is_in_srf_) {
    if (element.word >= reader_.next) read_up_to(element.word + 1);
    return reader_.held.at(element.word);
  }
  Values values(loops_.copies());
  for (int copy = 0; copy < loops_.copies(); ++copy) {
    const bool is_shared =
        copy > 0 && word_of(copy) == word_of(0) && (index.empty() || index[copy] == index[0]);
    values[copy] = is_shared ? values[0]
                             : kernel_.read_scratchpad(steps, word_of(copy) + static_cast<int>(element.word),
                                                       index.empty() ? isa::no_value : index[copy]);
  }
  return values;
}

void SlicePort::write(Steps& steps, const Element& element, const Values& index, const Values& values) {
  if (is_in_srf_) {
    (is_in_loop_ ? writer_.in_loop : writer_.held)[element.word] = values;
    return;
  }
  for (int copy = 0; copy < loops_.copies(); ++copy) {
    kernel_.write_scratchpad(steps, word_of(copy) + static_cast<int>(element.word),
                             index.empty() ? isa::no_value : index[copy], values[copy]);
  }
}

}  // namespace sf95c::xform
