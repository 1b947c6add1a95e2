#pragma once

#include <memory>
#include <optional>

#include "core/env/env.hpp"
#include "core/log/leader_epochs.hpp"
#include "core/metadata/records.hpp"
#include "core/metadata/topic_settings.hpp"
#include "core/record/records.hpp"

namespace reprise {

class Log;

// When a producer hears that its batch is written.
enum class Acks { leader, all };

// Where a batch went; for a retry, where it went the first time.
struct Appended {
  Offset base_offset;
  Offset next_offset;
  Timestamp log_append_time;  // None unless the topic stamps its records.
  LeaderEpoch epoch;
};

// This broker's copy of a partition: a log, and the rules for what goes in and what may be seen.
// Whoever waits holds it by shared_ptr; once its topic is deleted, every operation fails.
class Replica {
 public:
  // See TopicImage for the last.
  Replica(const Env& env, NodeId self, std::shared_ptr<Log> log, ProducerId inherited_producers);

  // Takes on what the metadata now says.
  void update(const PartitionState& state, const TopicSettings& settings);

  // Whether this replica serves a client that believes `epoch` to be current. None skips that test.
  Result<void> check_leader(LeaderEpoch epoch = {}) const;

  const PartitionState& state() const { return state_; }
  LeaderEpoch leader_epoch() const { return state_.leader_epoch; }
  Offset start_offset() const;
  // Consumers see, and acks=all waits for, only what lies below.
  Offset high_watermark() const;
  // Fails with offset_not_available while an earlier leader may have told of a higher watermark.
  Result<void> check_watermark_is_current() const;
  // Notified when an append may have got its outcome, or the high watermark may have moved.
  Signal& changed();

  // Checks a producer's bytes. Waits for a worker if they are many.
  Result<Batch> admit(const Bytes& bytes) const;
  // Checks the sequence, assigns offsets and appends, all without waiting.
  Result<Appended> append(Batch batch, Acks acks);
  // Nothing while it is too early to tell.
  std::optional<Result<void>> outcome(const Appended& appended, Acks acks) const;

  // Whole batches from the one that holds `from`, out of one segment; an empty range at the high
  // watermark. `first_batch_regardless` lets that batch exceed `max_bytes`. May wait for the disk.
  Result<FileRange> read(Offset from, std::uint64_t max_bytes, bool first_batch_regardless) const;

  // The first visible record at or after `time`, and the one with the greatest timestamp. May wait.
  Result<std::optional<TimedOffset>> find_time(Timestamp time) const;
  Result<std::optional<TimedOffset>> find_max_timestamp() const;

  // The epoch in which the record at `offset` was written, or would be.
  LeaderEpoch epoch_at(Offset offset) const;
  // The greatest epoch not above `epoch`, and where it ends; none for an epoch yet to come.
  EpochEnd end_of_epoch(LeaderEpoch epoch) const;

  // Lets go of the segments and the producers that have outlived their settings.
  void expire(std::chrono::milliseconds producer_lifetime);

  const std::shared_ptr<Log>& log() const { return log_; }

 private:
  bool leads() const { return state_.leader == self_; }

  const Env& env_;
  NodeId self_;
  std::shared_ptr<Log> log_;
  ProducerId inherited_producers_;
  PartitionState state_;
  TopicSettings settings_;
  // The high watermark when the settings last changed. It must not fall when caching stops.
  Offset watermark_floor_{0};
};

}  // namespace reprise
