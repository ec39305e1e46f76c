#pragma once

#include <boost/container_hash/hash.hpp>
#include <mutex>
#include <unordered_map>

namespace sf95c::plan {

/// The answers of a function that depends on its question alone, for threads to share. So no result can tell
/// whether an answer was known. It forgets all once they weigh more than its capacity.
template <class Question, class Answer, class Hash = boost::hash<Question>>
class SharedAnswers {
 public:
  explicit SharedAnswers(std::size_t capacity) : capacity_(capacity) {}

  /// Two threads may both work out one answer.
  template <class Find>
  Answer of(const Question& question, std::size_t weight, const Find& find) {
    std::unique_lock lock(mutex_);
    if (const auto found = known_.find(question); found != known_.end()) return found->second;
    lock.unlock();
    Answer answer = find();
    lock.lock();
    if ((weight_ += weight) > capacity_) {
      known_.clear();
      weight_ = weight;
    }
    known_.emplace(question, answer);
    return answer;
  }

 private:
  std::size_t capacity_;
  std::size_t weight_ = 0;
  std::mutex mutex_;
  std::unordered_map<Question, Answer, Hash> known_;
};

}  // namespace sf95c::plan
