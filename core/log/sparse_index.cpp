#include "core/log/sparse_index.hpp"

#include <algorithm>

#include "core/base/big_endian.hpp"
#include "core/env/wait.hpp"
#include "core/log/file_read.hpp"
#include "core/log/file_sync.hpp"

namespace reprise {
namespace {

constexpr std::uint32_t entries_read_at_once = 256;
constexpr std::size_t entries_kept_for_the_tail = 64;

std::optional<IndexEntry> last_among(const std::vector<IndexEntry>& entries,
                                     const SparseIndex::Predicate& holds) {
  // Not std::partition_point, which may assume an order that a damaged file does not have.
  std::size_t low = 0;
  for (std::size_t high = entries.size(); low < high;) {
    const std::size_t middle = low + (high - low) / 2;
    if (holds(entries[middle])) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  if (low == 0) return std::nullopt;
  return entries[low - 1];
}

}  // namespace

void SparseIndex::add(IndexEntry entry) {
  recent_.push_back(entry);
  ++count_;
}

Result<std::optional<IndexEntry>> SparseIndex::last_where(const Predicate& holds) {
  const std::optional<IndexEntry> found = last_among(recent_, holds);
  const auto only_in_file = static_cast<std::uint32_t>(count_ - recent_.size());
  if (found || only_in_file == 0 || is_unreadable_) return found;
  auto in_file = search_file(only_in_file, holds);
  if (in_file.code() != ErrorCode::corrupt_message) return in_file;
  env_.log.warning("{}; doing without that index", in_file.error().message);
  is_unreadable_ = true;
  return std::nullopt;
}

Result<std::optional<IndexEntry>> SparseIndex::search_file(std::uint32_t count,
                                                           const Predicate& holds) {
  const auto file = TRY(file_.open());
  std::uint32_t low = 0;
  std::uint32_t high = count;
  const std::uint32_t window = env_.probes.takes("narrow index window") ? 1 : entries_read_at_once;
  while (high - low > window) {
    const std::uint32_t middle = low + (high - low) / 2;
    const std::vector<IndexEntry> probe = TRY(read(*file, middle, 1));
    (last_among(probe, holds) ? low : high) = middle;
  }
  return last_among(TRY(read(*file, low, high - low)), holds);
}

Result<std::vector<IndexEntry>> SparseIndex::read(File& file, std::uint32_t first,
                                                  std::uint32_t count) const {
  const Bytes bytes = TRY(read_file(env_, file, first * entry_size_, count * entry_size_));
  std::vector<IndexEntry> entries(bytes.size() / entry_size_);
  const char* next = bytes.data();
  for (IndexEntry& entry : entries) {
    entry.key = entry_size_ == time_entry_size ? load_big_endian<std::int64_t>(next)
                                               : load_big_endian<std::int32_t>(next);
    next += entry_size_;
    entry.value = load_big_endian<std::uint32_t>(next - sizeof entry.value);
  }
  return entries;
}

Bytes SparseIndex::encode_unstored() const {
  std::string bytes;
  for (const IndexEntry& entry : std::span{recent_}.last(count_ - stored_)) {
    if (entry_size_ == time_entry_size) {
      append_big_endian(bytes, entry.key);
    } else {
      append_big_endian(bytes, static_cast<std::int32_t>(entry.key));
    }
    append_big_endian(bytes, entry.value);
  }
  return Bytes{std::move(bytes)};
}

Result<void> SparseIndex::flush(bool will_grow) {
  if (stored_ < count_ || !file_is_exact_) {
    const std::uint32_t count = count_;
    const Bytes unstored = encode_unstored();
    const auto file = TRY(file_.open(Open::or_create));
    if (!file_is_exact_) TRY(await(env_, file->truncate(stored_ * entry_size_)));
    file_is_exact_ = true;
    if (!unstored.empty()) {
      TRY(await(env_, file->write(stored_ * entry_size_, {unstored})));
      TRY(sync_file(env_, *file));
    }
    stored_ = count;
  }

  const std::size_t kept = count_ - stored_ + (will_grow ? entries_kept_for_the_tail : 0);
  if (recent_.size() > kept) {
    recent_ = std::vector(recent_.end() - static_cast<std::ptrdiff_t>(kept), recent_.end());
  }
  return {};
}

}  // namespace reprise
