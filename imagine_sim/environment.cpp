#include "imagine_sim/environment.h"

#include <cstdlib>

namespace sf95c::sim {

namespace fs = std::filesystem;

Environment::~Environment() {
  remove_folder();
}

void Environment::remove_folder() {
  std::error_code ignored;
  if (!folder_.empty()) fs::remove_all(folder_, ignored);
  folder_.clear();
  copied_.clear();
}

void Environment::rewind() {
  if (use_ == Use::isolated) remove_folder();
  use_ = Use::isolated;
  next_time_ = 0;
}

const fs::path& Environment::folder() {
  if (!folder_.empty()) return folder_;
  std::string name = fs::temp_directory_path() / "sf95c-XXXXXX";
  if (mkdtemp(name.data()) == nullptr)
    throw fs::filesystem_error("mkdtemp", name, {errno, std::generic_category()});
  return folder_ = name;
}

fs::path Environment::path_of(const std::string& name, bool may_change) {
  if (use_ == Use::once || name.empty()) return name;
  if (fs::is_other(name)) return use_ == Use::isolated && may_change ? "/dev/null" : name;
  const fs::path real = fs::weakly_canonical(fs::absolute(name));
  if (fs::is_directory(real) || !fs::is_directory(real.parent_path())) return name;
  const auto copy = [&] { return folder() / "files" / real.relative_path(); };
  if (may_change && copied_.insert(real).second) {
    fs::create_directories(copy().parent_path());
    if (fs::exists(real)) {
      fs::copy_file(real, copy());
      fs::last_write_time(copy(), fs::last_write_time(real));
    }
  }
  return use_ == Use::isolated && copied_.contains(real) ? copy() : fs::path(name);
}

void Environment::keep_files(const fs::path& to) const {
  for (const fs::path& real : copied_) {
    const fs::path copy = folder_ / "files" / real.relative_path();
    if (!fs::exists(copy)) continue;
    if (fs::exists(real) && fs::last_write_time(copy) == fs::last_write_time(real)) continue;  // only read
    const fs::path relative = real.lexically_relative(fs::current_path());
    const fs::path kept = to / (*relative.begin() == ".." ? "outside" / real.relative_path() : relative);
    fs::create_directories(kept.parent_path());
    fs::copy_file(copy, kept, fs::copy_options::overwrite_existing);
  }
}

fs::path Environment::new_scratch_path() {
  return folder() / std::to_string(++scratch_count_);
}

Cycles Environment::read_clock(Cycles now) {
  if (use_ == Use::once) return now;
  if (next_time_ == times_.size()) times_.push_back(times_.empty() ? now : std::max(now, times_.back()));
  return times_[next_time_++];
}

}  // namespace sf95c::sim
