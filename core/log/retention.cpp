#include "core/log/retention.hpp"

namespace reprise {
namespace {

bool is_older_than(const SegmentSummary& segment, std::chrono::milliseconds age, Timestamp now) {
  const Timestamp newest =
      segment.max_timestamp.known() ? segment.max_timestamp : segment.last_append;
  return now.value - newest.value > age.count();
}

}  // namespace

Offset retention_point(const Segments& segments, Retention retention, Timestamp now, Offset limit) {
  std::int64_t bytes = 0;
  for (const auto& segment : segments) bytes += segment->summary().size;

  Offset point = segments.front()->base();
  for (const auto& segment : segments) {
    const SegmentSummary& oldest = segment->summary();
    bytes -= oldest.size;
    const bool too_old = retention.age.count() >= 0 && is_older_than(oldest, retention.age, now);
    const bool surplus = retention.bytes >= 0 && bytes >= retention.bytes;
    if (oldest.end > limit || (!too_old && !surplus)) break;
    point = oldest.end;
  }
  return point;
}

}  // namespace reprise
