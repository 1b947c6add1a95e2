// How a Segment finds a batch: its index gives a position shortly before, and a walk over the
// headers from there does the rest.
#include <algorithm>

#include "core/env/wait.hpp"
#include "core/log/file_cursor.hpp"
#include "core/log/segment.hpp"

namespace reprise {
namespace {

// Reaches from one index entry to the next, at the usual interval.
constexpr std::size_t walk_read_ahead = 4096 + 2 * BatchHeader::encoded_size;

// The offset index has no checksum, so an entry is believed only if its batch agrees.
Result<bool> starts_batch_ending_at(FileCursor& cursor, Offset last_offset) {
  const Bytes bytes = TRY(cursor.peek(BatchHeader::encoded_size));
  const Result<BatchHeader> header = parse_header(bytes.view());
  return header && header->last_offset() == last_offset;
}

}  // namespace

Result<std::optional<Segment::Located>> Segment::walk(const SparseIndex::Predicate& is_before,
                                                      const Wanted& wanted) {
  const std::uint32_t size = written_size_;
  const auto entry = TRY(offset_index_.last_where(
      [&](const IndexEntry& candidate) { return candidate.value < size && is_before(candidate); }));
  const auto file = TRY(file_.open());
  const std::uint32_t start = entry ? entry->value : 0;
  std::optional<FileCursor> cursor{std::in_place, env_, FileRange{file, start, size - start},
                                   walk_read_ahead};
  if (entry && !TRY(starts_batch_ending_at(*cursor, base() + entry->key))) {
    cursor.emplace(env_, FileRange{file, 0, size}, walk_read_ahead);
  }

  while (cursor->remaining() > 0) {
    const Bytes bytes = TRY(cursor->peek(BatchHeader::encoded_size));
    const Result<BatchHeader> header = parse_header(bytes.view());
    if (!header || header->size() > cursor->remaining()) {
      return fail(ErrorCode::kafka_storage_error, "{} is damaged at byte {}", path(),
                  cursor->position());
    }
    const Located batch{static_cast<std::uint32_t>(cursor->position()), *header};
    if (wanted(batch)) return batch;
    cursor->skip(header->size());
  }
  return std::nullopt;
}

Result<Segment::Located> Segment::must_exist(Result<std::optional<Located>> found) const {
  const std::optional<Located> batch = TRY(std::move(found));
  if (!batch) return fail(ErrorCode::kafka_storage_error, "{} is damaged: it ends early", path());
  return *batch;
}

Result<Segment::Located> Segment::batch_holding(Offset offset) {
  return must_exist(
      walk([&](const IndexEntry& entry) { return base() + entry.key <= offset; },
           [&](const Located& batch) { return batch.header.last_offset() >= offset; }));
}

Result<Segment::Located> Segment::batch_across(std::uint64_t position) {
  return must_exist(walk([&](const IndexEntry& entry) { return entry.value <= position; },
                         [&](const Located& batch) { return batch.end() > position; }));
}

Result<FileRange> Segment::read(Offset from, Offset limit, std::uint64_t max_bytes,
                                bool first_batch_regardless) {
  auto file = TRY(file_.lend());
  std::uint64_t stop = written_size_;
  if (limit < written_end_) stop = TRY(batch_holding(limit)).position;

  const Located first = TRY(batch_holding(from));
  if (first.header.size() > max_bytes) {
    stop = std::min(stop, first_batch_regardless ? first.end() : first.position);
  } else if (stop > first.position && stop - first.position > max_bytes) {
    // Kafka sends a part of one more batch, which its clients throw away and fetch again.
    stop = TRY(batch_across(first.position + max_bytes)).position;
  }
  if (stop <= first.position) return FileRange{};
  return FileRange{std::move(file), first.position, stop - first.position};
}

Result<std::optional<TimedOffset>> Segment::find_time(Timestamp time, Offset from) {
  const auto earlier =
      TRY(time_index_.last_where([&](const IndexEntry& entry) { return entry.key < time.value; }));
  if (earlier) from = std::max(from, base() + earlier->value);

  const auto is_before = [&](const IndexEntry& entry) { return base() + entry.key <= from; };
  const auto may_hold_it = [&](const Located& batch) {
    return batch.header.last_offset() >= from && batch.header.max_timestamp >= time;
  };
  // The first such batch can disappoint, if its late record lies before `from`.
  for (;;) {
    const std::optional<Located> found = TRY(walk(is_before, may_hold_it));
    if (!found) return std::nullopt;
    const auto file = TRY(file_.open());
    const Bytes bytes = TRY(await(env_, file->read(found->position, found->header.size())));
    const auto record = TRY(offload(env_, [bytes, from, time] {
      const Result<Batch> batch = parse_batch(bytes);
      return batch ? find_record(*batch, from, time) : batch.error();
    }));
    if (record) return record;
    from = found->header.next_offset();
  }
}

}  // namespace reprise
