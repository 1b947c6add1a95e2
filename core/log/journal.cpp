#include "core/log/journal.hpp"

#include <algorithm>
#include <bit>
#include <iterator>

#include "core/env/wait.hpp"
#include "core/log/file_cursor.hpp"
#include "core/log/file_sync.hpp"

namespace reprise {
namespace {

struct JournalRecord {
  static constexpr Format format{"RPJR", 1};

  std::uint64_t generation = 0;
  // Secret, and the same throughout a generation. After its last record come the remains of older
  // ones, which hold producers' bytes; without this, those could pose as the next record.
  std::uint64_t token = 0;
  std::vector<JournalEntry> entries;

  void fields(auto& f) {
    f(generation);
    f(token);
    f(entries);
  }
};

// Upper bounds on what the encoding adds.
constexpr std::uint64_t record_overhead = 48;
constexpr std::uint64_t entry_overhead = 32;
constexpr std::uint64_t piece_overhead = 5;
constexpr std::uint64_t epoch_size = 13;

constexpr std::size_t journal_read_ahead = 64 * 1024;
constexpr std::uint64_t journal_page_size = 4096;

// A file grows to its capacity in this many steps, so that a first start need not write it all.
constexpr std::uint64_t growth_steps = 64;
// What a journal with no capacity for batches counts on.
constexpr std::uint64_t capacity_for_notes = 1024 * 1024;

// Nothing where no intact record stands.
Result<std::optional<JournalRecord>> next_journal_record(FileCursor& cursor) {
  const Bytes head = TRY(cursor.peek(seal_size));
  if (head.empty()) return std::nullopt;
  const Bytes sealed = TRY(cursor.peek(sealed_size(head.view())));
  Result<JournalRecord> record = unseal<JournalRecord>(sealed);
  if (record.code() == ErrorCode::corrupt_message) return std::nullopt;
  if (!record) return fail(record.code(), "the journal {}", record.error().message);
  cursor.skip(sealed.size());
  return std::move(record).value();
}

// The generation that a file holds, as one record; empty if it is older than `oldest`.
Result<JournalRecord> read_generation(const Env& env, const std::string& path,
                                      std::uint64_t oldest) {
  if (!TRY(await(env, env.disk.exists(path)))) return JournalRecord{};
  const auto file = TRY(await(env, env.disk.open(path, Open::existing)));
  TRY(distrust_cache(env, *file));
  const std::uint64_t size = TRY(await(env, file->size()));
  FileCursor cursor{env, {file, 0, size}, journal_read_ahead};

  std::optional<JournalRecord> whole = TRY(next_journal_record(cursor));
  if (!whole || whole->generation < oldest) return JournalRecord{};
  for (;;) {
    std::optional<JournalRecord> next = TRY(next_journal_record(cursor));
    if (!next || next->generation != whole->generation || next->token != whole->token) break;
    std::ranges::move(next->entries, std::back_inserter(whole->entries));
  }
  return std::move(*whole);
}

}  // namespace

Result<std::vector<JournalEntry>> Journal::recover(std::uint64_t checkpointed) {
  JournalRecord older = TRY(read_generation(env_, path_for(0), checkpointed));
  JournalRecord newer = TRY(read_generation(env_, path_for(1), checkpointed));
  if (older.generation > newer.generation) std::swap(older, newer);

  generation_ = std::max(checkpointed + 1, newer.generation);
  std::ranges::move(newer.entries, std::back_inserter(older.entries));
  return std::move(older.entries);
}

Result<void> Journal::remove_unreadable_files() {
  for (std::uint64_t slot = 0; slot < slots_.size(); ++slot) {
    if (read_generation(env_, path_for(slot), 0).code() != ErrorCode::corrupt_message) continue;
    TRY(await(env_, env_.disk.remove(path_for(slot))));
  }
  return {};
}

std::uint64_t Journal::cost_of(const JournalEntry& entry) {
  return entry_overhead + entry.batches.size() * piece_overhead + total_size(entry.batches) +
         entry.epochs.size() * epoch_size;
}

std::uint64_t Journal::room() const {
  if (!is_open_) return 0;
  return capacity_ - std::min(capacity_, position_ + record_overhead);
}

bool Journal::half_full() const {
  return position_ > planned_size() / 2;
}

std::uint64_t Journal::planned_size() const {
  return capacity_ > 0 ? capacity_ : capacity_for_notes;
}

Result<void> Journal::append(std::vector<JournalEntry> entries) {
  invariant(room() > 0, "the journal has room for what it is given");
  Slot& slot = slots_[generation_ % slots_.size()];
  TRY(write(slot, std::move(entries)));
  return sync(slot);
}

Result<void> Journal::note(std::vector<JournalEntry> notes) {
  if (!is_open_) return {};
  return write(slots_[generation_ % slots_.size()], std::move(notes));
}

Result<void> Journal::sync_notes() {
  for (Slot& slot : slots_) TRY(sync(slot));
  return {};
}

Result<void> Journal::write(Slot& slot, std::vector<JournalEntry> entries) {
  std::vector<Bytes> pieces = seal(JournalRecord{generation_, token_, std::move(entries)});
  const std::uint64_t position = position_;
  const std::uint64_t end = position + total_size(pieces);
  position_ = end;

  if (!slot.file) TRY(open(slot, path_for(generation_)));
  pad(pieces, end, slot);
  slot.unsynced = true;
  return await(env_, slot.file->write(position, std::move(pieces)));
}

Result<void> Journal::sync(Slot& slot) {
  if (!std::exchange(slot.unsynced, false)) return {};
  return sync_file(env_, *slot.file);
}

std::uint64_t Journal::begin_generation() {
  std::array<std::uint8_t, sizeof token_> secret{};
  env_.random.secret_bytes(secret);
  token_ = std::bit_cast<std::uint64_t>(secret);
  position_ = 0;
  return ++generation_;
}

std::string Journal::path_for(std::uint64_t generation) const {
  return path_in(folder_, fmt::format("journal.{}", generation % slots_.size()));
}

Result<void> Journal::open(Slot& slot, const std::string& path) {
  slot.file = TRY(await(env_, env_.disk.open(path, Open::or_create)));
  slot.size = TRY(await(env_, slot.file->size()));
  return await(env_, env_.disk.sync_directory(folder_));
}

// Zeros grow the file, or else fill the write's last page: the kernel would first read a page that
// is written in part and not cached. They replace only what a checkpoint has retired.
void Journal::pad(std::vector<Bytes>& pieces, std::uint64_t end, Slot& slot) const {
  const std::uint64_t pages = (end + journal_page_size - 1) / journal_page_size;
  std::uint64_t padded_end = std::min(pages * journal_page_size, slot.size);
  if (end > slot.size) {
    slot.size = std::max(end, std::min(planned_size(), end + planned_size() / growth_steps));
    padded_end = slot.size;
  }
  static constexpr std::array<char, journal_page_size> zeros{};
  if (padded_end > end + zeros.size()) {
    pieces.emplace_back(std::string(padded_end - end, '\0'));
  } else if (padded_end > end) {
    pieces.emplace_back(nullptr, ByteView{zeros.data(), padded_end - end});
  }
}

}  // namespace reprise
