#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "core/log/lazy_file.hpp"

namespace reprise {

// In an offset index, (relative offset, position). In a time index, (timestamp, relative offset).
struct IndexEntry {
  std::int64_t key = 0;
  std::uint32_t value = 0;
};

// An index file in Kafka's format. Appending touches only memory, and searching reads only the few
// entries that it needs, so neither costs more as the index grows, and opening it costs nothing.
class SparseIndex {
 public:
  static constexpr std::size_t offset_entry_size = 8;
  static constexpr std::size_t time_entry_size = 12;

  // The file's first `stored` entries are valid. It may hold rubbish after them.
  SparseIndex(OpenFiles& open_files, std::string path, std::size_t entry_size, std::uint32_t stored)
      : env_(open_files.env()),
        file_(open_files, std::move(path)),
        entry_size_(entry_size),
        count_(stored),
        stored_(stored) {}

  std::uint32_t count() const { return count_; }
  void add(IndexEntry entry);

  // The last entry for which `holds`, which must be true up to some entry and false from there on.
  using Predicate = std::function<bool(const IndexEntry&)>;
  Result<std::optional<IndexEntry>> last_where(const Predicate& holds);

  // Makes the file hold exactly the entries, durably. The newest stay in memory if it will grow.
  Result<void> flush(bool will_grow);

  LazyFile& file() { return file_; }

 private:
  Result<std::optional<IndexEntry>> search_file(std::uint32_t count, const Predicate& holds);
  Result<std::vector<IndexEntry>> read(File& file, std::uint32_t first, std::uint32_t count) const;
  Bytes encode_unstored() const;

  const Env& env_;
  LazyFile file_;
  std::size_t entry_size_;
  std::uint32_t count_;
  std::uint32_t stored_;
  bool file_is_exact_ = false;
  bool is_unreadable_ = false;
  // The last entries: all that are not stored, and some that readers at the tail will want.
  std::vector<IndexEntry> recent_;
};

}  // namespace reprise
