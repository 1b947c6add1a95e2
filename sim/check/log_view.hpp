#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "sim/check/fates.hpp"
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
          const Succession& leaders, const Fates& known_fates);

  const History& history;
  const TopicKey& key;
  const TopicHistory& topic;
  const std::int32_t partition;
  const LogHistory& log;
  const Succession& succession;
  const Fates& fates;
  const std::string name;  // "orders-0"

  const std::vector<Placement>& placements() const { return placements_; }
  // Those at `from` and after it, but before `until`.
  std::span<const Placement> between(Offset from, Offset until) const;

  // How far trims and retention can have moved the log's start by then.
  Offset removable_below(Time time) const;
  // Whether compaction had reached the record by then, and had leave to remove it: it is aborted,
  // a later one has its key, or it is a tombstone that has had its time.
  bool may_be_compacted(const Placement& placement, Time time) const;
  // Only a leader applies retention, and its followers take on its start late. So a new leader may
  // still have what the old one had dropped by then: the records below this.
  Offset dropped_by_another(Time time) const;
  // Those that such a reader may not pass over at that time.
  std::vector<Placement> owed_between(Offset from, Offset until, bool is_read_committed,
                                      Time time) const;
  // The same for one pass. If its reader claims to leave no gaps, what was deleted is owed too.
  std::vector<Placement> owed_to(const Reading& reading, Offset from, Offset until,
                                 Time time) const;
  // Whether a leader that had begun by then lacked the committed record at that offset, or one
  // before it. That is a lost-write, and what follows from it is no anomaly of its own.
  bool was_rewound(Offset offset, Time time) const;
  // The highest trim that had been acknowledged by then, if any.
  const Trim* acknowledged_trim(Time time) const;

  // Whether the run learned what the log held at the end, and it ought to have kept its records.
  bool answers_for_its_records() const;
  bool holds_at_end(RecordId record) const { return at_end_.contains(record); }
  // What such a reader finds at the end. Null if the log could not be read.
  const ReadBack* final_read(bool is_read_committed) const;
  // One for each consumer, or group, that is to receive all of it.
  std::vector<const Subscription*> subscriptions() const;
  std::map<RecordId, Time> first_deliveries(const Subscription& subscription) const;

 private:
  void gather_placements();
  void gather_versions();
  std::vector<Placement> meant_for_reading(Offset from, Offset until, bool is_read_committed,
                                           Time time) const;
  bool is_displaced(const Placement& placement, Time time) const;
  void mark_losses();
  void mark_undone();
  Offset trimmable_below(Time time) const;
  std::int64_t most_bytes_written(Time time) const;

  // A record with a key that is written again and again.
  struct Version {
    Offset offset;  // Unknown if nobody has seen it.
    RecordId record;
  };

  std::vector<Placement> placements_;
  std::map<KeyId, std::vector<Version>> versions_;
  std::set<RecordId> at_end_;
};

// Whether it has that record at that offset.
bool has_placement(const ReadBack& read, const Placement& placement);

// "offset 7", "offsets 7..9"
std::string describe_offsets(Offset first, Offset last);
// "1 record", "3 records"
std::string count_of(std::int64_t count, std::string_view noun);
// "orders-0 acknowledges record 12 of producer 0 at offset 7"
Event describe_sighting(const LogView& view, const Placement& placement);

}  // namespace reprise::sim
