// How a Log is read, and how it learns from its readers that it is damaged.
#include <algorithm>

#include "core/log/log.hpp"

namespace reprise {

Error Log::out_of_range(Offset offset) const {
  return fail(ErrorCode::offset_out_of_range, "{} holds offsets {} to {}, and not {}",
              to_string(identity_.name), floor(), end(), offset);
}

template <class T>
Result<T> Log::read_segment(Offset from, Offset limit, auto read_from) {
  TRY(readable());
  if (from < floor() || from > end()) return out_of_range(from);
  invariant(limit <= written_, "only what is written is read");
  if (from >= limit) return T{};

  const std::shared_ptr<Segment> segment = *segment_holding(from);
  Result<T> found = read_from(*segment);
  notice_damage(*segment);
  TRY(readable());
  if (!segment->retired()) return found ? std::move(found) : as_storage_error(found.error());

  env_.probes.reached("a segment is deleted under a reader");
  if (from < floor()) return out_of_range(from);
  return fail(ErrorCode::not_leader_or_follower, "{} was cut while it was being read",
              to_string(identity_.name));
}

Result<FileRange> Log::read(Offset from, Offset limit, std::uint64_t max_bytes,
                            bool first_batch_regardless) {
  return read_segment<FileRange>(from, limit, [&](Segment& segment) {
    return segment.read({from, limit, max_bytes, first_batch_regardless}, epochs_);
  });
}

Result<std::vector<Batch>> Log::read_batches(Offset from, Offset limit, std::uint64_t max_bytes) {
  return read_segment<std::vector<Batch>>(from, limit, [&](Segment& segment) {
    return segment.read_batches({from, limit, max_bytes, true}, epochs_);
  });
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
  doubt_.raise();
  save_soon();
  declare_damage(*segment.damage());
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
