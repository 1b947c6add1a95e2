#include "tests/core/log/log_story.hpp"

#include <algorithm>

#include "core/record/marker.hpp"

namespace reprise {
namespace {

std::set<std::pair<ProducerId, Offset>> remembered(const ProducerSnapshot& snapshot) {
  std::set<std::pair<ProducerId, Offset>> batches;
  for (const ProducerState& producer : snapshot.producers) {
    for (const RecentBatch& batch : producer.batches) {
      batches.emplace(producer.id, batch.base_offset);
    }
  }
  return batches;
}

bool is_transactions_data(const BatchHeader& header) {
  return header.is_transactional() && !header.is_control();
}

// Nothing if a trim has taken it.
std::optional<bool> log_holds(Log& log, const Batch& batch, std::uint64_t max_bytes) {
  const Offset last = batch.header.last_offset();
  const Result<std::vector<Batch>> found = log.read_batches(last, log.written(), max_bytes);
  if (last < log.floor()) return std::nullopt;
  invariant(log.epochs().at(last) == batch.header.leader_epoch, "the epochs agree");
  if (found->empty() || found->front().header.base_offset > last) return false;
  if (batch.header.is_control() && found->front().header.record_count == 0) return false;
  invariant(found->front().encode() == batch.encode(), "a batch reads back as it was appended");
  return true;
}

}  // namespace

Offset LogStory::boundary_below(Offset offset) const {
  Offset boundary = origin.offset;
  for (const Entry& entry : entries) {
    if (entry.end() <= offset && entry.fate == Fate::kept) boundary = entry.end();
  }
  return boundary;
}

LeaderEpoch LogStory::epoch_before(Offset offset) const {
  LeaderEpoch epoch = origin.epoch_before;
  for (const Entry& entry : entries) {
    if (entry.base() < offset) epoch = entry.batch.header.leader_epoch;
  }
  return epoch;
}

ProducerSnapshot LogStory::producers_at(Offset offset) const {
  Producers producers{{}, origin.producers};
  for (const Entry& entry : entries) {
    if (entry.base() < offset) producers.record(entry.batch, {});
  }
  return producers.snapshot();
}

std::size_t LogStory::index_of(Offset base) const {
  return std::ranges::lower_bound(entries, base, {}, &Entry::base) - entries.begin();
}

// Null while the transaction is open.
const LogStory::Entry* LogStory::marker_of(std::size_t index) const {
  const ProducerId producer = entries.at(index).batch.header.producer_id;
  for (const Entry& later : std::span{entries}.subspan(index)) {
    if (later.batch.header.is_control() && later.batch.header.producer_id == producer) {
      return &later;
    }
  }
  return nullptr;
}

bool LogStory::doom(Offset base) {
  const std::size_t index = index_of(base);
  Entry& entry = entries.at(index);
  if (entry.batch.header.base_sequence >= 0) return false;
  for (std::size_t i = 0; i < index && entry.batch.header.is_control(); ++i) {
    const bool is_left = entries[i].fate == Fate::kept;
    if (is_left && is_transactions_data(entries[i].batch.header) && marker_of(i) == &entry) {
      return false;
    }
  }
  if (entry.fate == Fate::kept) entry.fate = Fate::doomed;
  return true;
}

void LogStory::settle_doom(Fate fate) {
  for (Entry& entry : entries) {
    if (entry.fate == Fate::doomed) entry.fate = fate;
  }
}

void LogStory::settle_doom(Log& log) {
  std::set<bool> held;
  for (const Entry& entry : entries) {
    if (entry.fate != Fate::doomed) continue;
    if (const auto is_held = log_holds(log, entry.batch, 0)) held.insert(*is_held);
  }
  invariant(held.size() <= 1, "a swap takes effect whole or not at all");
  settle_doom(held.contains(false) ? Fate::gone : Fate::kept);
}

void LogStory::verify(const OpenLog& open, std::uint32_t draw) const {
  Log& log = open.log;
  invariant(log.end() == end(), "the ends agree");
  verify_batches(log, draw);
  verify_time(log, {draw % 1000});
  verify_time(log, {900});
  verify_last_stable(log);
  verify_stable_reads(open, draw);
  invariant(remembered(log.producers().snapshot()) == remembered(producers_at(end())),
            "each producer's last batches are known");
  const LogOrigin found = log.origin().value();
  invariant(found.epoch_before == epoch_before(found.offset) &&
                remembered(found.producers) == remembered(producers_at(found.offset)),
            "the origin knows what came before it");
  invariant(!log.damage(), "a sound log is not taken for damaged");
}

void LogStory::verify_batches(Log& log, std::uint32_t draw) const {
  for (const Entry& entry : entries) {
    const bool was_gone = entry.fate == Fate::gone;
    const std::optional<bool> is_held = log_holds(log, entry.batch, draw % 2000);
    if (!is_held) continue;
    invariant(*is_held || entry.fate != Fate::kept, "what was kept is there");
    invariant(!*is_held || !was_gone, "what was compacted away stays away");
    invariant(*is_held || entry.end() <= log.sparse_below(), "all gaps lie below sparse_below");
  }
}

void LogStory::verify_time(Log& log, Timestamp time) const {
  const std::optional<TimedOffset> found = log.find_time(time, end()).value();
  for (const Entry& entry : entries) {
    for (const Record& record : read_records(entry.batch).value()) {
      if (record.offset < log.start() || record.timestamp < time) continue;
      if (found == TimedOffset{record.offset, record.timestamp}) return;
      invariant(entry.fate != Fate::kept, "a lookup by time skips no record");
    }
  }
  invariant(!found, "a lookup by time finds a record");
}

// Once a transaction's first records are gone, the log may take a later one for its beginning.
void LogStory::verify_last_stable(const Log& log) const {
  Offset lowest = log.committed();
  Offset highest = log.committed();
  for (const ProducerState& producer : producers_at(log.committed()).producers) {
    if (producer.transaction_start.known()) lowest = std::min(lowest, producer.transaction_start);
  }
  for (std::size_t i = 0; i < entries.size(); ++i) {
    if (entries[i].fate != Fate::kept || !is_transactions_data(entries[i].batch.header)) continue;
    const Entry* marker = marker_of(i);
    const bool is_decided = marker != nullptr && marker->base() < log.committed();
    if (!is_decided) highest = std::min(highest, entries[i].base());
  }
  invariant(log.last_stable() >= lowest, "only a transaction holds the last stable offset");
  invariant(log.last_stable() <= std::max(highest, log.start()), "nothing undecided is stable");
}

void LogStory::verify_stable_reads(const OpenLog& open, std::uint32_t draw) const {
  Log& log = open.log;
  for (Offset next = log.start();;) {
    const Result<StableRange> range = log.read_stable(next, log.last_stable(), draw % 900, true);
    if (next < log.floor() || range->records.size == 0) return;
    std::set<Offset> visible;
    for (const Batch& batch : open.visible_in(*range)) visible.insert(batch.header.base_offset);
    for (const Batch& batch : open.batches_in(range->records)) {
      const BatchHeader& header = batch.header;
      next = header.next_offset();
      if (!is_transactions_data(header)) continue;
      const Entry* marker = marker_of(index_of(header.base_offset));
      invariant(marker != nullptr, "a stable transaction has ended");
      invariant(visible.contains(header.base_offset) == read_marker(marker->batch)->commits,
                "a transaction is visible if it was committed, and only then");
    }
  }
}

}  // namespace reprise
