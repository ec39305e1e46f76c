#include "imagine_sim/environment.h"

#include <cstdlib>
#include <fstream>

namespace sf95c::sim {

namespace fs = std::filesystem;

Environment::~Environment() {
  std::error_code ignored;
  if (!folder_.empty()) fs::remove_all(folder_, ignored);
}

fs::path Environment::copy_of(const fs::path& real) const {
  return folder_ / "files" / real.relative_path();
}

const fs::path& Environment::folder() {
  if (!folder_.empty()) return folder_;
  std::string name = fs::temp_directory_path() / "sf95c-XXXXXX";
  if (mkdtemp(name.data()) == nullptr)
    throw fs::filesystem_error("mkdtemp", name, {errno, std::generic_category()});
  return folder_ = name;
}

fs::path Environment::path_of(const std::string& name, bool may_change) {
  if (watchers.on_use && !name.empty()) watchers.on_use(name);
  if (use_ == Use::once || name.empty()) return name;
  if (fs::is_other(name)) return use_ == Use::isolated && may_change ? "/dev/null" : name;
  const fs::path real = fs::weakly_canonical(fs::absolute(name));
  if (fs::is_directory(real) || !fs::is_directory(real.parent_path())) return name;
  const bool was_changed =
      earlier_ != nullptr && earlier_->use_ == Use::repeatable && earlier_->copied_.contains(real);
  const fs::path original = was_changed ? earlier_->copy_of(real) : fs::path(name);
  if (may_change && copied_.insert(real).second) {
    folder();
    fs::create_directories(copy_of(real).parent_path());
    if (fs::exists(original)) {
      fs::copy_file(original, copy_of(real));
      fs::last_write_time(copy_of(real), fs::last_write_time(original));
    }
  }
  return use_ == Use::isolated && copied_.contains(real) ? copy_of(real) : original;
}

void Environment::will_consult(const std::string& name) {
  if (watchers.on_input && !name.empty() && settled_.insert(name).second) watchers.on_input(name);
}

std::map<fs::path, fs::path> Environment::written_files() const {
  std::map<fs::path, fs::path> files;
  for (const fs::path& real : copied_) {
    const fs::path copy = copy_of(real);
    if (!fs::exists(copy)) continue;
    if (fs::exists(real) && fs::last_write_time(copy) == fs::last_write_time(real)) continue;  // only read
    const fs::path relative = real.lexically_relative(fs::current_path());
    files[*relative.begin() == ".." ? "outside" / real.relative_path() : relative] = copy;
  }
  return files;
}

fs::path Environment::new_scratch_path() {
  return folder() / std::to_string(++scratch_count_);
}

std::string* Environment::new_recording() {
  return use_ == Use::once ? nullptr : &recordings_.emplace_back();
}

fs::path Environment::recorded_instead_of(const fs::path& pipe) {
  if (earlier_ == nullptr) return pipe;
  fs::path path = new_scratch_path();
  std::ofstream file(path, std::ios::binary);
  if (next_recording_ < earlier_->recordings_.size()) file << earlier_->recordings_[next_recording_++];
  return path;
}

Cycles Environment::read_clock(Cycles now) {
  if (use_ == Use::once) return now;
  if (next_time_ == times_.size()) times_.push_back(times_.empty() ? now : std::max(now, times_.back()));
  return times_[next_time_++];
}

}  // namespace sf95c::sim
