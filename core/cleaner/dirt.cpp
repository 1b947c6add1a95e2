#include "core/cleaner/dirt.hpp"

#include <algorithm>

namespace reprise {
namespace {

bool is_too_young(const SegmentSummary& segment, Timestamp now, const TopicSettings& settings) {
  if (settings.min_compaction_lag.count() == 0) return false;
  const Timestamp newest =
      segment.max_timestamp.known() ? segment.max_timestamp : segment.last_append;
  return now.value - newest.value < settings.min_compaction_lag.count();
}

// By the broker's clock, or a producer of old timestamps would cause a round with every batch.
bool is_overdue(const SegmentSummary& segment, Timestamp now, const TopicSettings& settings) {
  return segment.size > 0 &&
         now.value - segment.first_append.value >= settings.max_compaction_lag.count();
}

double bytes_from(Offset offset, const SegmentSummary& segment) {
  if (offset <= segment.base) return segment.size;
  return segment.size * static_cast<double>(segment.end - offset) /
         static_cast<double>(segment.end - segment.base);
}

}  // namespace

Dirt survey_dirt(const LogView& log, const TopicSettings& settings) {
  Dirt dirt{.cleanable_end = log.compacted_below};
  double all_bytes = 0;
  double dirty_bytes = 0;
  bool has_overdue = false;
  for (const SegmentSummary& segment : log.segments.first(log.segments.size() - 1)) {
    if (segment.end > log.compacted_below) {
      if (segment.end > log.cleanable_below || is_too_young(segment, log.now, settings)) break;
      dirt.cleanable_end = segment.end;
      dirty_bytes += bytes_from(log.compacted_below, segment);
      has_overdue = has_overdue || is_overdue(segment, log.now, settings);
    }
    all_bytes += segment.size;
  }
  if (all_bytes > 0) dirt.ratio = dirty_bytes / all_bytes;

  // Purges wait for the slowest replica, so each keeps up with the others. It goes no further than
  // they did, or they would drive each other on for ever.
  const Offset shared_end = std::min(log.compacted_by_any, dirt.cleanable_end);
  if (has_overdue || dirt.ratio > settings.min_dirty_ratio) {
    dirt.due_below = dirt.cleanable_end;
  } else if (shared_end > log.compacted_below) {
    dirt.due_below = shared_end;
  }

  const SegmentSummary& last = log.segments.back();
  const bool holds_others_back =
      last.base < log.compacted_by_any && log.compacted_by_any <= last.end;
  dirt.wants_roll = holds_others_back || is_overdue(last, log.now, settings);
  return dirt;
}

// Retention goes by a segment's newest record. If the oldest segment took in new records with every
// round, it would never expire.
std::size_t count_to_merge(std::span<const SegmentSummary> segments,
                           const TopicSettings& settings) {
  const bool expires = settings.deletes() && settings.retention_ms.count() >= 0;
  const std::int64_t longest_span = std::min(settings.segment_ms, settings.retention_ms).count();
  const SegmentSummary& first = segments.front();
  std::int64_t bytes = first.size;
  std::size_t count = 1;
  for (const SegmentSummary& segment : segments.subspan(1)) {
    bytes += segment.size;
    if (bytes > settings.segment_bytes) break;
    if (expires && segment.last_append.value - first.first_append.value > longest_span) break;
    ++count;
  }
  return count;
}

}  // namespace reprise
