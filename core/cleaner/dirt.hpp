// Whether a log is due for a round of compaction, and how far that would go. It does no I/O.
#pragma once

#include <optional>
#include <span>

#include "core/log/segment.hpp"
#include "core/metadata/topic_settings.hpp"

namespace reprise {

struct LogView {
  std::span<const SegmentSummary> segments;
  Offset compacted_below;
  Offset cleanable_below;
  Offset compacted_by_any;  // Of the partition's replicas.
  Timestamp now;
};

struct Dirt {
  // The end of the last segment that may be compacted; compacted_below if there is no new one.
  Offset cleanable_end;
  // The share of the bytes up to there that compaction has not seen.
  double ratio = 0;
  // Where a round should end, if one is due.
  std::optional<Offset> due_below;
  // The last segment holds records that should wait no longer.
  bool wants_roll = false;
};

Dirt survey_dirt(const LogView& log, const TopicSettings& settings);

// How many of these finished segments, from the first on, should become one. At least one.
std::size_t count_to_merge(std::span<const SegmentSummary> segments, const TopicSettings& settings);

}  // namespace reprise
