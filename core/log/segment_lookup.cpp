// How a Segment finds a batch. Unless it is fresh, the index gives a position shortly before, and a
// walk over the headers from there does the rest.
#include <algorithm>

#include "core/env/wait.hpp"
#include "core/log/file_cursor.hpp"
#include "core/log/segment.hpp"

namespace reprise {
namespace {

// Reaches from one index entry to the next, at the usual interval.
constexpr std::size_t walk_read_ahead = 4096 + 2 * BatchHeader::encoded_size;

// The offset index has no checksum, so an entry is believed only if its batch agrees.
// Returns that batch's first offset.
Result<std::optional<Offset>> batch_ending_at(FileCursor& cursor, Offset last_offset) {
  const Bytes bytes = TRY(cursor.peek(BatchHeader::encoded_size));
  const Result<BatchHeader> header = parse_header(bytes.view());
  if (!header || header->last_offset() != last_offset) return std::nullopt;
  return header->base_offset;
}

}  // namespace

Result<std::optional<Segment::Located>> Segment::walk(const SparseIndex::Predicate& is_before,
                                                      const Wanted& wanted) {
  const std::uint32_t size = written_size_;
  const Offset written_end = written_end_;
  if (size == 0) return std::nullopt;
  const auto entry = TRY(offset_index_.last_where(
      [&](const IndexEntry& candidate) { return candidate.value < size && is_before(candidate); }));
  const auto file = TRY(file_.open());
  const std::uint32_t start = entry ? entry->value : 0;
  std::optional<FileCursor> cursor{std::in_place, env_, FileRange{file, start, size - start},
                                   walk_read_ahead};
  std::optional<Offset> next = base();
  if (entry) next = TRY(noting_damage(batch_ending_at(*cursor, base() + entry->key)));
  if (!next) {
    env_.probes.reached("an index entry is wrong");
    cursor.emplace(env_, FileRange{file, 0, size}, walk_read_ahead);
    next = base();
  }

  GapCursor gaps{gaps_};
  while (cursor->remaining() > 0) {
    next = TRY(noting_damage(gaps.past(*next)));
    const Bytes bytes = TRY(noting_damage(cursor->peek(BatchHeader::encoded_size)));
    const Result<BatchHeader> header = parse_header(bytes.view());
    if (!header || header->size() > cursor->remaining() || header->base_offset != *next) {
      return bad_batch_at(cursor->position());
    }
    next = header->next_offset();
    const Located batch{static_cast<std::uint32_t>(cursor->position()), *header};
    if (wanted(batch)) return batch;
    cursor->skip(header->size());
  }
  next = TRY(noting_damage(gaps.past(*next, written_end)));
  if (*next != written_end) return mark_damaged(fmt::format("{} ends early", path()));
  return std::nullopt;
}

// The one that holds `offset`, or else the next. None if a gap reaches from there to the end.
Result<std::optional<Segment::Located>> Segment::batch_from(Offset offset) {
  return walk([&](const IndexEntry& entry) { return base() + entry.key <= offset; },
              [&](const Located& batch) { return batch.header.last_offset() >= offset; });
}

Result<Segment::Located> Segment::batch_across(std::uint64_t position) {
  const std::optional<Located> found =
      TRY(walk([&](const IndexEntry& entry) { return entry.value <= position; },
               [&](const Located& batch) { return batch.end() > position; }));
  invariant(found.has_value(), "every written byte belongs to a batch");
  return *found;
}

Result<Batch> Segment::load(const Located& batch, const LeaderEpochs& epochs) {
  const auto file = TRY(file_.open());
  const Run run{{file, batch.position, batch.header.size()}, batch.header.base_offset};
  Batch loaded;
  TRY(check(run, epochs, [&](const Batch& checked) { loaded = checked; }));
  return loaded;
}

Result<Segment::Run> Segment::locate(const Selection& selection, const LeaderEpochs& epochs) {
  if (written_size_ == 0) return Run{.next = written_end_};
  auto file = TRY(file_.lend());
  const auto fresh = fresh_.locate(selection.from, selection.limit, selection.max_bytes);
  if (fresh && !damage_ && !env_.probes.takes("look up a fresh batch in its file")) {
    const bool fits = fresh->size <= selection.max_bytes;
    if (!fits && !selection.first_batch_regardless) return Run{.next = selection.from};
    fresh_.on_reader();
    return Run{{std::move(file), fresh->position, fresh->size}, fresh->first, fresh->next};
  }
  Run run = TRY(locate_in(std::move(file), selection, epochs));
  if (run.next >= selection.limit) fresh_.on_reader();
  return run;
}

std::optional<Bytes> Segment::fresh_bytes_of(const FileRange& range) const {
  if (!file_.is_open_as(range.file)) return std::nullopt;
  return fresh_.bytes_at(range.position, range.size);
}

Result<Segment::Run> Segment::locate_in(std::shared_ptr<File> file, const Selection& selection,
                                        const LeaderEpochs& epochs) {
  const Offset written_end = written_end_;
  const std::optional<Located> found = TRY(batch_from(selection.from));
  if (!found) return Run{.next = written_end};
  const Located& first = *found;
  if (first.header.base_offset >= selection.limit) return Run{.next = first.header.base_offset};
  const bool fits = first.header.size() <= selection.max_bytes;
  if (!fits && !selection.first_batch_regardless) return Run{.next = selection.from};
  if (first.header.next_offset() > selection.limit) {
    // Limits lie between batches, as a rule. A damaged header must not hold a reader up for good.
    TRY(load(first, epochs));
    return Run{.next = selection.from};
  }

  // Damage further on is no reason to withhold the first batch.
  const Boundary after_first{first.end(), first.header.next_offset()};
  Result<Boundary> stop = fits ? end_of(selection, first) : after_first;
  if (stop.code() == ErrorCode::corrupt_message) stop = after_first;
  TRY(stop);
  if (stop->position < after_first.position) stop = after_first;
  return Run{{std::move(file), first.position, stop->position - first.position},
             first.header.base_offset,
             stop->offset};
}

Result<Segment::Boundary> Segment::end_of(const Selection& selection, const Located& first) {
  Boundary stop{written_size_, written_end_};
  if (selection.limit < written_end_) {
    const std::optional<Located> beyond = TRY(batch_from(selection.limit));
    if (beyond) stop = {beyond->position, beyond->header.base_offset};
  }
  if (stop.position <= first.position || stop.position - first.position <= selection.max_bytes) {
    return stop;
  }
  // Kafka sends a part of one more batch, which its clients throw away and fetch again.
  const Located too_many = TRY(batch_across(first.position + selection.max_bytes));
  return Boundary{too_many.position, too_many.header.base_offset};
}

// An offset before which all records are earlier than `time`. The time index has no checksum
// either, so here too the entry's batch must agree.
Result<Offset> Segment::skip_earlier_than(Timestamp time) {
  const auto entry = TRY(time_index_.last_where([&](const IndexEntry& candidate) {
    return candidate.key < time.value && base() + candidate.value < written_end_;
  }));
  if (!entry) return base();
  const Offset offset = base() + entry->value;
  const std::optional<Located> batch = TRY(batch_from(offset));
  const bool agrees = batch && batch->header.last_offset() == offset &&
                      batch->header.max_timestamp.value == entry->key;
  return agrees ? offset : base();
}

Result<std::optional<TimedOffset>> Segment::find_time(Timestamp time, Offset from,
                                                      const LeaderEpochs& epochs) {
  const Offset earliest = TRY(skip_earlier_than(time));
  from = std::max(from, earliest);
  const auto is_before = [&](const IndexEntry& entry) { return base() + entry.key <= from; };
  const auto may_hold_it = [&](const Located& batch) {
    return batch.header.last_offset() >= from && batch.header.max_timestamp >= time;
  };
  // The first such batch can disappoint, if its late record lies before `from`.
  for (;;) {
    const std::optional<Located> found = TRY(walk(is_before, may_hold_it));
    if (!found) return std::nullopt;
    const Batch batch = TRY(load(*found, epochs));
    const auto record =
        TRY(offload(env_, [batch, from, time] { return find_record(batch, from, time); }));
    if (record) return record;
    from = found->header.next_offset();
  }
}

}  // namespace reprise
