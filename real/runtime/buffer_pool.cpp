#include "real/runtime/buffer_pool.hpp"

#include <bit>
#include <map>
#include <mutex>
#include <vector>

namespace reprise::real {
namespace {

constexpr std::size_t smallest_pooled = 32 * 1024;
constexpr std::size_t largest_pooled = 32 * 1024 * 1024;
constexpr std::size_t most_idle_bytes = 96 * 1024 * 1024;

}  // namespace

class BufferPool::Shelves {
 public:
  // The one that was used last, which is the likeliest to be in the processor's cache.
  std::unique_ptr<char[]> take(std::size_t capacity) {
    const std::lock_guard lock{mutex_};
    auto& shelf = idle_[capacity];
    if (shelf.empty()) return std::make_unique_for_overwrite<char[]>(capacity);
    std::unique_ptr<char[]> memory = std::move(shelf.back());
    shelf.pop_back();
    idle_bytes_ -= capacity;
    return memory;
  }

  void put_back(std::unique_ptr<char[]> memory, std::size_t capacity) {
    const std::lock_guard lock{mutex_};
    // Sizes that were wanted once must not crowd out the one that is wanted now.
    for (auto& [other_capacity, shelf] : idle_) {
      while (other_capacity != capacity && !shelf.empty() && !has_room_for(capacity)) {
        shelf.pop_back();
        idle_bytes_ -= other_capacity;
      }
    }
    if (!has_room_for(capacity)) return;
    idle_[capacity].push_back(std::move(memory));
    idle_bytes_ += capacity;
  }

 private:
  bool has_room_for(std::size_t capacity) const {
    return idle_bytes_ + capacity <= most_idle_bytes;
  }

  std::mutex mutex_;
  std::map<std::size_t, std::vector<std::unique_ptr<char[]>>> idle_;
  std::size_t idle_bytes_ = 0;
};

BufferPool::BufferPool() : shelves_(std::make_shared<Shelves>()) {}

Buffer BufferPool::acquire(std::size_t at_least) {
  if (at_least < smallest_pooled || at_least > largest_pooled) {
    return {std::make_unique_for_overwrite<char[]>(at_least), at_least};
  }
  const std::size_t capacity = std::bit_ceil(at_least);
  const auto put_back = [shelves = shelves_, capacity](char* memory) {
    shelves->put_back(std::unique_ptr<char[]>{memory}, capacity);
  };
  return {{shelves_->take(capacity).release(), put_back}, capacity};
}

}  // namespace reprise::real
