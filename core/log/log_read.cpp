// How a Log is read, and how it learns from its readers that it is damaged.
#include <algorithm>

#include "core/log/log.hpp"

namespace reprise {

Error Log::out_of_range(Offset offset) const {
  return fail(ErrorCode::offset_out_of_range, "{} holds offsets {} to {}, and not {}",
              to_string(identity_.name), floor(), end(), offset);
}

Error Log::cut_under_reader() const {
  return fail(ErrorCode::not_leader_or_follower, "{} was cut while it was being read",
              to_string(identity_.name));
}

// Calls `read_from(segment, offset)` until it finds batches, or nowhere else to look. It is called
// again if compaction replaces the segment meanwhile.
Result<Segment::Run> Log::read_segments(Offset from, Offset limit, auto read_from) {
  TRY(readable());
  if (from < floor() || from > end()) return out_of_range(from);
  invariant(limit <= written_, "only what is written is read");

  const std::uint64_t cuts = cuts_;
  const Offset asked = from;
  while (from < limit) {
    if (cuts_ != cuts) return cut_under_reader();
    const std::shared_ptr<Segment> segment = *segment_holding(from);
    Result<Segment::Run> run = read_from(*segment, from);
    notice_damage(*segment);
    TRY(readable());
    if (segment->retired()) {
      env_.probes.reached("a segment is deleted under a reader");
      if (asked < floor()) return out_of_range(asked);
      continue;
    }
    if (!run) return as_storage_error(run.error());
    if (run->range.size > 0 || run->next <= from) return run;
    env_.probes.reached("a read goes on past a gap");
    from = run->next;
  }
  return Segment::Run{.next = from};
}

Result<FileRange> Log::read(Offset from, Offset limit, std::uint64_t max_bytes,
                            bool first_batch_regardless) {
  const auto read_from = [&](Segment& segment, Offset offset) {
    return segment.read({offset, limit, max_bytes, first_batch_regardless}, epochs_);
  };
  return TRY(read_segments(from, limit, read_from)).range;
}

// Compaction keeps a note for as long as any of its records. So if the batches' segment is still
// there when the notes have been read, none is missing.
Result<StableRange> Log::read_stable(Offset from, Offset limit, std::uint64_t max_bytes,
                                     bool first_batch_regardless) {
  const std::uint64_t cuts = cuts_;
  std::vector<AbortedTransaction> aborted;
  const auto read_from = [&](Segment& segment, Offset offset) -> Result<Segment::Run> {
    aborted.clear();
    Segment::Run run =
        TRY(segment.read({offset, limit, max_bytes, first_batch_regardless}, epochs_));
    if (run.range.size > 0) aborted = TRY(collect_aborted(run.first, run.next));
    return run;
  };
  FileRange records = TRY(read_segments(from, limit, read_from)).range;
  if (cuts_ != cuts) return cut_under_reader();
  return StableRange{std::move(records), std::move(aborted)};
}

Result<CopyRange> Log::read_copy(Offset from, std::uint64_t max_bytes) {
  const std::uint64_t cuts = cuts_;
  const Offset limit = written_;
  std::vector<Gap> gaps;
  const auto read_from = [&](Segment& segment, Offset offset) -> Result<Segment::Run> {
    gaps.clear();
    Segment::Run run = TRY(segment.read({offset, limit, max_bytes, true}, epochs_));
    if (run.range.size > 0) gaps = TRY(segment.gaps_between(run.first, run.next));
    return run;
  };
  Segment::Run run = TRY(read_segments(from, limit, read_from));
  const Offset first = run.range.size > 0 ? run.first : run.next;
  if (first > from) gaps.insert(gaps.begin(), Gap{from, first});
  if (gaps.empty()) return CopyRange{std::move(run.range)};

  if (cuts_ != cuts) return cut_under_reader();
  if (from < floor()) return out_of_range(from);
  std::vector<EpochStart> epochs = epochs_.between(gaps.front().from, gaps.back().to);
  return CopyRange{std::move(run.range), {std::move(gaps), std::move(epochs)}};
}

Result<std::vector<Batch>> Log::read_batches(Offset from, Offset limit, std::uint64_t max_bytes) {
  std::vector<Batch> batches;
  TRY(read_segments(from, limit, [&](Segment& segment, Offset offset) {
    batches.clear();
    return segment.read_batches({offset, limit, max_bytes, true}, epochs_, batches);
  }));
  return batches;
}

Chunk Log::to_send(FileRange records) const {
  std::optional<Bytes> bytes = segments_.back()->fresh_bytes_of(records);
  if (!bytes || env_.probes.takes("send a fresh batch from its file")) return records;
  env_.probes.reached("a fresh batch is sent from memory");
  return std::move(*bytes);
}

Result<std::vector<AbortedTransaction>> Log::aborted_between(Offset from, Offset to) {
  const std::uint64_t cuts = cuts_;
  Result<std::vector<AbortedTransaction>> aborted = collect_aborted(from, to);
  TRY(readable());
  if (from < floor()) return out_of_range(from);
  if (cuts_ != cuts) return cut_under_reader();
  if (!aborted) return as_storage_error(aborted.error());
  return aborted;
}

Result<std::vector<AbortedTransaction>> Log::collect_aborted(Offset from, Offset to) {
  const auto may_have_one = [&](const std::shared_ptr<Segment>& segment) {
    const SegmentSummary& summary = segment->summary();
    return summary.aborts.below > from && summary.oldest_aborted < to;
  };
  std::vector<AbortedTransaction> aborted;
  for (;;) {
    TRY(readable());
    const auto candidate = std::find_if(segment_holding(from), segments_.cend(), may_have_one);
    if (candidate == segments_.end()) return aborted;

    // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): a trim may come during the wait.
    const std::shared_ptr<Segment> segment = *candidate;
    const Offset noted_below = segment->summary().aborts.below;
    const Result<std::vector<AbortNote>> notes = segment->aborts_from(from);
    if (segment->retired()) continue;
    notice_damage(*segment);
    TRY(notes);
    for (const AbortNote& note : *notes) {
      if (note.first < to) aborted.push_back({note.producer, note.first, note.marker});
      if (note.decided_below >= to) return aborted;
    }
    from = notes->empty() ? noted_below : notes->back().marker + 1;
  }
}

Result<std::optional<TimedOffset>> Log::find_time(Timestamp time, Offset limit) {
  for (Offset from = start_; from < std::min(limit, written_); from = std::max(from, start_)) {
    TRY(readable());
    const auto candidate =
        std::find_if(segment_holding(from), segments_.cend(), [&](auto& segment) {
          return segment->end() > from && segment->summary().max_timestamp >= time;
        });
    if (candidate == segments_.end() || (*candidate)->base() >= limit) break;

    // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): a trim may come during the wait.
    const std::shared_ptr<Segment> segment = *candidate;
    auto found = segment->find_time(time, from, epochs_);
    if (segment->retired()) continue;
    notice_damage(*segment);
    if (!found) return as_storage_error(found.error());
    if (!*found) {
      from = segment->end();
    } else if ((*found)->offset >= start_) {
      return (*found)->offset < limit ? *found : std::nullopt;
    }
  }
  TRY(readable());
  return std::nullopt;
}

Timestamp Log::max_timestamp() const {
  Timestamp greatest;
  for (const auto& segment : segments_) {
    greatest = std::max(greatest, segment->summary().max_timestamp);
  }
  return greatest;
}

Result<LogOrigin> Log::origin() {
  for (;;) {
    TRY(readable());
    const std::shared_ptr<Segment> first = segments_.front();
    Result<ProducerSnapshot> producers = first->producers_at_base();
    if (first->retired()) continue;
    notice_damage(*first);
    if (!producers) return as_storage_error(producers.error());
    return LogOrigin{floor(), epochs_.at(floor() - 1), std::move(producers).value()};
  }
}

Result<void> Log::scrub(const Segment::BatchVisitor& visit) {
  Result<void> first_error;
  for (const std::shared_ptr<Segment>& segment : Segments{segments_}) {
    if (!readable()) break;
    if (segment->retired() || segment->damage()) continue;
    const Result<void> outcome = segment->scrub(epochs_, visit);
    notice_damage(*segment);
    if (first_error && !segment->retired() && !segment->damage()) first_error = outcome;
  }
  return first_error;
}

// What a retired segment's reader finds says nothing: its file may have been cut.
void Log::notice_damage(const Segment& segment) {
  if (damage_ || !segment.damage() || segment.retired()) return;
  env_.probes.reached("an open log is found damaged");
  // The next start may not read these bytes, and would take the log for sound.
  doubt_is_for_damage_ = !doubt_.stands();
  doubt_.raise();
  save_soon();
  declare_damage(*segment.damage());
}

void Log::forget_trimmed_damage() {
  const auto is_damaged = [](const auto& segment) { return segment->damage().has_value(); };
  if (!damage_ || closed_as_damaged_ || std::ranges::any_of(segments_, is_damaged)) return;
  env_.probes.reached("a trim removes the damage");
  env_.log.info("{} is sound again: what was damaged has been deleted", folder_);
  damage_.reset();
  tell({.kind = Fact::Kind::cut, .offset = end()});
  if (doubt_is_for_damage_) settle_doubt();
}

void Log::condemn(const Error& reason) {
  if (!readable_) return;
  condemned_ = true;
  closed_as_damaged_ = true;
  declare_damage(reason);
}

void Log::declare_damage(const Error& cause) {
  damage_ = fail(ErrorCode::kafka_storage_error, "{} is damaged: {}", to_string(identity_.name),
                 cause.message);
  env_.log.error("{}. See Damage in docs/storage.md", damage_->message);
  tell({.kind = Fact::Kind::damaged});
  notify();
}

}  // namespace reprise
