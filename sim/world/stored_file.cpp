#include "sim/world/stored_file.hpp"

#include <algorithm>
#include <string>
#include <utility>

namespace reprise::sim {
namespace {

Bytes noise(std::size_t size, Random& random) {
  std::string bytes(size, '\0');
  for (char& byte : bytes) byte = static_cast<char>(random.next());
  return Bytes{std::move(bytes)};
}

// What reaches the platter of a write's share in one sector.
Bytes surviving_part(const Bytes& written, std::uint64_t harm_one_in, Random& random) {
  if (!random.one_in(harm_one_in)) return written;
  if (random.one_in(4)) return noise(written.size(), random);
  if (random.one_in(3)) return written.slice(0, random.below(written.size()));
  return {};
}

}  // namespace

void StoredFile::Change::apply_to(Extents& extents) const {
  if (bytes.empty()) {
    extents.resize(position);
  } else {
    extents.write(position, bytes);
  }
}

void StoredFile::write(std::uint64_t position, Bytes bytes) {
  if (bytes.empty()) return;
  if (!can_read(position, bytes.size())) unreadable_.reset();
  unsynced_.push_back({position, std::move(bytes)});
  unsynced_.back().apply_to(cached_);
}

void StoredFile::resize(std::uint64_t size) {
  if (can_read(0, size)) unreadable_.reset();
  unsynced_.push_back({size, {}});
  unsynced_.back().apply_to(cached_);
}

void StoredFile::sync(std::uint64_t version) {
  for (; synced_version_ < version && !unsynced_.empty(); ++synced_version_) {
    unsynced_.front().apply_to(durable_);
    unsynced_.pop_front();
  }
}

void StoredFile::fail_sync(std::uint64_t version) {
  for (; synced_version_ < version && !unsynced_.empty(); ++synced_version_) {
    const auto& [position, bytes] = unsynced_.front();
    durable_.resize(bytes.empty() ? position : std::max(durable_.size(), position + bytes.size()));
    unsynced_.pop_front();
    cache_misleads_ = true;
  }
}

void StoredFile::drop_cache() {
  if (!std::exchange(cache_misleads_, false)) return;
  cached_ = durable_;
  for (const Change& change : unsynced_) change.apply_to(cached_);
}

void StoredFile::flip_bit(std::uint64_t bit) {
  invariant(bit / 8 < durable_size(), "only what is on the platter rots");
  const auto byte = static_cast<unsigned char>(*durable_.read(bit / 8, 1).data());
  durable_.write(bit / 8, Bytes{std::string(1, static_cast<char>(byte ^ (1U << (bit % 8))))});
  cache_misleads_ = true;
  drop_cache();
}

void StoredFile::lose_unsynced() {
  drop_cache();
  if (unsynced_.empty()) return;
  synced_version_ = version();
  unsynced_.clear();
  cached_ = durable_;
}

void StoredFile::lose_power(Random& random) {
  drop_cache();
  if (unsynced_.empty()) return;
  enum Fate { all_lost, all_kept, prefix_kept };
  switch (random.below(6)) {
    case all_lost:
      break;
    case all_kept:
      sync(version());
      break;
    case prefix_kept:
      keep_prefix(random);
      break;
    default:
      for (const Change& change : unsynced_) keep_scattered(change, random);
  }
  lose_unsynced();
}

void StoredFile::keep_prefix(Random& random) {
  sync(synced_version_ + random.below(unsynced_.size()));
  const auto& [position, bytes] = unsynced_.front();
  if (!bytes.empty()) durable_.write(position, bytes.slice(0, random.below(bytes.size())));
}

void StoredFile::keep_scattered(const Change& change, Random& random) {
  const bool size_kept = !random.one_in(4);
  if (change.bytes.empty()) {
    if (size_kept) change.apply_to(durable_);
    return;
  }
  std::uint64_t end = change.position + change.bytes.size();
  if (size_kept && end > durable_.size()) durable_.resize(end);
  end = std::min(end, durable_.size());

  const std::uint64_t harm_one_in = random.one_in(2) ? 2 : 8;
  for (std::uint64_t from = change.position; from < end;) {
    const std::uint64_t to = std::min(end, (from / sector_size + 1) * sector_size);
    const Bytes written = change.bytes.slice(from - change.position, to - from);
    durable_.write(from, surviving_part(written, harm_one_in, random));
    from = to;
  }
}

}  // namespace reprise::sim
