#include "stream_xform/lower/kernel/slice_port.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "backend/plan/thresholds.h"

namespace sf95c::xform {

SlicePort::SlicePort(const Slice& slice, const LoopBody& body, const std::vector<NodeId>& effects,
                     std::optional<SliceStream> input, std::optional<SliceStream> output, KernelLoops& loops,
                     Swizzles& swizzles)
    : slice_(slice),
      input_(input),
      output_(output),
      loops_(loops),
      kernel_(loops.kernel),
      swizzles_(swizzles) {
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

SlicePort::Record SlicePort::read_record(Steps& steps, isa::Bits stream) {
  Record record(slice_.fields, Values(loops_.copies()));
  if (!input_.value().is_woven) {
    for (Values& field : record) {
      for (Value& each : field) {
        const bool is_shared = slice_.kind == Slice::Kind::long_table && &each != field.data();
        each = is_shared ? field.front() : kernel_.read(steps, stream);
      }
    }
    return record;
  }
  std::vector<int> fields(slice_.fields);
  std::iota(fields.begin(), fields.end(), 0);
  for (int copy = 0; copy < loops_.copies(); ++copy) {
    Values rounds(slice_.padded_rounds.value_or(slice_.fields));
    for (Value& each : rounds) each = kernel_.read(steps, stream);
    rounds.resize(slice_.fields, rounds.back());
    rounds = swizzles_.apply(kernel_, steps, rounds, taken_apart(fields, slice_.fields, kernel_.clusters));
    for (const int field : fields) record[field][copy] = rounds[field];
  }

  return record;
}

/// A field without values gets zeros.
void SlicePort::write_record(Steps& steps, isa::Bits stream, Record record) {
  for (Values& field : record) {
    if (field.empty()) field.assign(loops_.copies(), kernel_.bring_in(ir::integer(0)));
  }
  if (!output_.value().is_woven) {
    for (const Values& field : record) {
      for (const Value each : field) kernel_.write(steps, stream, each);
    }
    return;
  }
  for (int copy = 0; copy < loops_.copies(); ++copy) {
    Values fields;
    for (const Values& field : record) fields.push_back(field[copy]);
    Values rounds = swizzles_.apply(kernel_, steps, fields, woven_together(slice_.fields, kernel_.clusters));
    rounds.resize(slice_.padded_rounds.value_or(slice_.fields), fields.front());
    for (const Value round : rounds) kernel_.write(steps, stream, round);
  }
}

void SlicePort::read_into(Steps& steps, std::int64_t first, Words& words) {
  for (Values& field : read_record(steps, reader_.stream)) words[first++] = std::move(field);
}

void SlicePort::write_from(Steps& steps, std::int64_t first, Words& words) {
  Record record(slice_.fields);
  for (Values& field : record) field = words[first++];
  write_record(steps, writer_.stream, std::move(record));
}

void SlicePort::read_up_to(std::int64_t end) {
  const int fields = slice_.fields;
  std::set<std::int64_t> stops = {end};
  for (const Run& run : reader_.runs) {
    if (run.loop == whole_body && run.start >= reader_.next && run.start < end)
      stops.insert(run.start / fields * fields);
  }
  for (const std::int64_t stop : stops) {
    repeat((stop - reader_.next) / fields, [&](Steps& steps) { read_record(steps, reader_.stream); });
    if (stop < end) read_into(loops_.inside(), stop, reader_.held);
    reader_.next = std::max(reader_.next, stop < end ? stop + fields : stop);
  }
}

void SlicePort::write_up_to(std::int64_t end) {
  const int fields = slice_.fields;
  while (writer_.next < end) {
    const auto held = writer_.held.lower_bound(writer_.next);
    const std::int64_t stop = held != writer_.held.end() ? std::min(held->first / fields * fields, end) : end;
    repeat((stop - writer_.next) / fields,
           [&](Steps& steps) { write_record(steps, writer_.stream, Record(fields)); });
    if (stop < end) write_from(loops_.inside(), stop, writer_.held);
    writer_.next = std::min(stop + fields, end);
  }
}

void SlicePort::copy_whole(const SliceStream& stream, bool is_output) {
  const isa::Bits number = kernel_.add_stream(stream.key, is_output);
  const int turns = stream.is_interleaved ? 1 : loops_.copies();
  for (int turn = 0; turn < turns; ++turn) {
    const Value index = kernel_.copy(loops_.inside(), kernel_.bring_in(ir::integer(0)));
    Steps body;
    if (stream.is_interleaved) {
      copy_record(body, number, index, is_output);
    } else if (is_output) {
      kernel_.write(body, number, kernel_.read_scratchpad(body, word_of(turn), index));
    } else {
      kernel_.write_scratchpad(body, word_of(turn), index, kernel_.read(body, number));
    }
    kernel_.advance(body, index, ir::integer(slice_.fields));
    loops_.inside().emplace_back(
        kernel_.loop(slice_.words / ir::wide(slice_.fields), false, std::move(body)));
  }
}

void SlicePort::copy_record(Steps& steps, isa::Bits stream, Value index, bool is_output) {
  Record record = is_output ? Record(slice_.fields) : read_record(steps, stream);
  for (int field = 0; field < slice_.fields; ++field) {
    for (int copy = 0; copy < loops_.copies(); ++copy) {
      if (is_output) {
        record[field].push_back(kernel_.read_scratchpad(steps, word_of(copy) + field, index));
      } else {
        kernel_.write_scratchpad(steps, word_of(copy) + field, index, record[field][copy]);
      }
    }
  }
  if (is_output) write_record(steps, stream, std::move(record));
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
  for (std::int64_t word = run->start; word < run->start + run->pace; word += slice_.fields)
    read_into(iteration, word, reader_.in_loop);
  reader_.next = run->end;
}

void SlicePort::end_loop(int loop, Steps& iteration) {
  is_in_loop_ = false;
  const Run* run = is_in_srf_ ? writer_.run_of(loop) : nullptr;
  if (run == nullptr) return;
  for (std::int64_t word = run->start; word < run->start + run->pace; word += slice_.fields)
    write_from(iteration, word, writer_.in_loop);
  writer_.in_loop.clear();
  writer_.next = run->end;
}

Values SlicePort::read(Steps& steps, const Element& element, const Values& index) {
  if (is_in_srf_ && is_in_loop_) return reader_.in_loop.at(element.word);
  if (is_in_srf_) {
    const std::int64_t word = element.word_among(walked_words_);
    if (word >= reader_.next) read_up_to((word / slice_.fields + 1) * slice_.fields);
    return reader_.held.at(word);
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
    (is_in_loop_ ? writer_.in_loop : writer_.held)[element.word_among(walked_words_)] = values;
    return;
  }
  for (int copy = 0; copy < loops_.copies(); ++copy) {
    kernel_.write_scratchpad(steps, word_of(copy) + static_cast<int>(element.word),
                             index.empty() ? isa::no_value : index[copy], values[copy]);
  }
}

}  // namespace sf95c::xform
