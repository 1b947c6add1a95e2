#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <optional>

#include "core/env/random.hpp"
#include "sim/world/extents.hpp"

namespace reprise::sim {

// A file twice over: as the page cache has it, and as the platter has it. The changes that lead
// from the second to the first are what a power loss plays with.
class StoredFile {
 public:
  static constexpr std::uint64_t sector_size = 512;

  const Extents& content() const { return cached_; }

  void write(std::uint64_t position, Bytes bytes);
  void resize(std::uint64_t size);

  // Counts the changes so far. A sync covers the version at which it began.
  std::uint64_t version() const { return synced_version_ + unsynced_.size(); }
  void sync(std::uint64_t version);
  // As on Linux, the writes count as clean though they never reach the platter. The size does.
  void fail_sync(std::uint64_t version);
  // Forgets what only a failed sync has left in the cache.
  void drop_cache();

  // How much of the file's beginning the platter has.
  std::uint64_t durable_size() const { return std::min(durable_.size(), cached_.size()); }
  // On the platter, from where the cache then reads it again.
  void flip_bit(std::uint64_t bit);
  // Reads of that byte fail, until it is overwritten or cut off.
  void spoil(std::uint64_t position) { unreadable_ = position; }
  bool can_read(std::uint64_t position, std::uint64_t size) const {
    return !unreadable_ || *unreadable_ < position || *unreadable_ >= position + size;
  }

  void lose_unsynced();
  // Keeps all of the unsynced changes, or none, or the first so many, or sectors here and there.
  // A byte that no unsynced change touched is never harmed.
  void lose_power(Random& random);

 private:
  // A write; or, without bytes, a new size.
  struct Change {
    std::uint64_t position;
    Bytes bytes;

    void apply_to(Extents& extents) const;
  };

  void keep_prefix(Random& random);
  void keep_scattered(const Change& change, Random& random);

  Extents cached_;
  Extents durable_;
  std::deque<Change> unsynced_;
  std::uint64_t synced_version_ = 0;
  bool cache_misleads_ = false;
  std::optional<std::uint64_t> unreadable_;
};

}  // namespace reprise::sim
