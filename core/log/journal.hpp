// Syncing one file costs about the same whether it took one partition's batches or those of a
// hundred. So small writes become durable here, all together, and their segments are synced only at
// the next checkpoint. After a power loss, recovery appends whatever the segments lack.
//
// Writes that are synced in their segments get a note here, by which recovery tells a batch that
// has rotted from one that was torn. Notes always fit, even if the journal has no room for batches.
//
// Two files take turns, one generation each, so that commits go on while a checkpoint retires the
// generation before. They are overwritten in place, which spares a sync the file's metadata.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "core/log/checkpoint.hpp"

namespace reprise {

// A log is synced up to `end`: by these batches, its last, or with none by its own segments.
struct JournalEntry {
  LogId log{};
  Offset end;
  std::vector<Bytes> batches;  // In pieces.
  // Those that have begun since the checkpoint. No checksum covers a segment's copy of them.
  std::vector<EpochStart> epochs;

  void fields(auto& f) {
    f(log);
    f(end);
    f(batches);
    f(epochs);
  }
};

class Journal {
 public:
  // Each file takes batches up to `capacity` bytes.
  Journal(const Env& env, std::string folder, std::uint64_t capacity)
      : env_(env), folder_(std::move(folder)), capacity_(capacity) {}

  // The entries from generation `checkpointed` on, oldest first. Changes no file, and fails with
  // corrupt_message for one that cannot be read. The journal then takes nothing until the next
  // checkpoint is durable.
  Result<std::vector<JournalEntry>> recover(std::uint64_t checkpointed);
  Result<void> remove_unreadable_files();

  // The bytes that an entry takes at most, and how many more fit.
  static std::uint64_t cost_of(const JournalEntry& entry);
  std::uint64_t room() const;
  bool half_full() const;

  // One of these at a time. Entries belong to the generation current at the call. The first is
  // durable when it returns, and its entries must fit.
  Result<void> append(std::vector<JournalEntry> entries);
  Result<void> note(std::vector<JournalEntry> notes);
  Result<void> sync_notes();

  // A checkpoint begins a generation, and says when it is durable.
  std::uint64_t begin_generation();
  void on_checkpointed() { is_open_ = true; }

 private:
  struct Slot {
    std::shared_ptr<File> file;
    std::uint64_t size = 0;
    bool unsynced = false;
  };

  std::uint64_t planned_size() const;
  std::string path_for(std::uint64_t generation) const;
  Result<void> write(Slot& slot, std::vector<JournalEntry> entries);
  Result<void> sync(Slot& slot);
  Result<void> open(Slot& slot, const std::string& path);
  void pad(std::vector<Bytes>& pieces, std::uint64_t end, Slot& slot) const;

  const Env& env_;
  std::string folder_;
  std::uint64_t capacity_;
  std::array<Slot, 2> slots_;
  // Until a checkpoint has retired what recovery found, both files may still be needed.
  bool is_open_ = false;
  std::uint64_t generation_ = 0;
  std::uint64_t token_ = 0;
  std::uint64_t position_ = 0;
};

}  // namespace reprise
