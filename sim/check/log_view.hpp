#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include "sim/check/history.hpp"
#include "sim/check/succession.hpp"

namespace reprise::sim {

// That a record was at an offset, by the word of an acknowledgement or of a read.
struct Placement {
  Offset offset;
  RecordId record;
  Timestamp timestamp;
  Time first_seen{};
  bool acknowledged = false;        // Else first seen by a reader.
  Time committed_at = Time::max();  // From when on it must have been readable.
  bool lost = false;                // Absent at the end, and nothing had leave to remove it.
  bool undone = false;              // Lost; or written again elsewhere, because a leader lacked it.
};

// All that is known of one log, put in the order of its offsets.
class LogView {
 public:
  LogView(const History& whole, const TopicKey& topic_key, std::int32_t partition_index,
          const Succession& leaders);

  const History& history;
  const TopicKey& key;
  const TopicHistory& topic;
  const std::int32_t partition;
  const LogHistory& log;
  const Succession& succession;
  const std::string name;  // "orders-0"

  const std::vector<Placement>& placements() const { return placements_; }
  // Those at `from` and after it, but before `until`.
  std::span<const Placement> between(Offset from, Offset until) const;

  // How far trims and retention can have moved the log's start by then.
  Offset removable_below(Time time) const;
  // Whether a leader that had begun by then lacked the committed record at that offset, or one
  // before it. That is a lost-write, and what follows from it is no anomaly of its own.
  bool was_rewound(Offset offset, Time time) const;
  // The highest trim that had been acknowledged by then, if any.
  const Trim* acknowledged_trim(Time time) const;

  // Whether the run learned what the log held at the end, and it ought to have kept its records.
  bool answers_for_its_records() const;
  bool holds_at_end(RecordId record) const { return at_end_.contains(record); }

 private:
  void gather_placements();
  void mark_losses();
  void mark_undone();
  Offset trimmable_below(Time time) const;
  std::int64_t most_bytes_written(Time time) const;

  std::vector<Placement> placements_;
  std::set<RecordId> at_end_;
};

// "offset 7", "offsets 7..9"
std::string describe_offsets(Offset first, Offset last);
// "1 record", "3 records"
std::string count_of(std::int64_t count, std::string_view noun);
// "orders-0 acknowledges record 12 of producer 0 at offset 7"
Event describe_sighting(const LogView& view, const Placement& placement);

}  // namespace reprise::sim
