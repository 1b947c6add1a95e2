#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <variant>

#include "core/env/env.hpp"
#include "core/log/leader_epochs.hpp"
#include "core/metadata/records.hpp"
#include "core/metadata/topic_settings.hpp"
#include "core/record/marker.hpp"
#include "core/record/records.hpp"
#include "core/replica/leader.hpp"
#include "core/replica/messages.hpp"

namespace reprise {

class Headroom;
class ProducerCensus;
struct LogEnd;

// When a producer hears that its batch is written.
enum class Acks { leader, all };

// Where a batch went; for a retry, where it went the first time.
struct Appended {
  Offset base_offset;
  Offset next_offset;
  Timestamp log_append_time;  // None unless the topic stamps its records.
  LeaderEpoch epoch;
};

// A coordinator's word that a partition is in a producer's transaction. It names the moment before
// the question, and is void once a marker of that producer or another leader has come since.
struct Voucher {
  LeaderEpoch epoch;
  Offset log_end;
};

// What all of a broker's replicas have in common.
struct ReplicaHost {
  const Env& env;
  NodeId self;
  Duration most_lag;
  IsLive is_live;
  Headroom& headroom;
  ProducerCensus& census;
  bool has_spare_cores = false;
};

// This broker's copy of a partition: a log, and the rules for what goes in and what may be seen.
// Whoever waits holds it by shared_ptr; once it is retired, every operation fails.
//
//   replica.cpp            its role, which follows the metadata, and the high watermark
//   replica_clients.cpp    what producers and consumers ask of a leader
//   replica_transactions.cpp  markers, and what a transaction's writes need
//   replica_following.cpp  taking over the leader's log, and repairs
//   replica_compaction.cpp  what keeps replicas alike while each compacts its own log
class Replica {
 public:
  // See TopicImage for the last.
  Replica(const ReplicaHost& host, std::shared_ptr<Log> log, ProducerId inherited_producers);
  Replica(const Replica&) = delete;
  Replica& operator=(const Replica&) = delete;
  ~Replica();

  // Takes on what the metadata now says.
  void update(const PartitionState& state, const TopicSettings& settings);
  void retire(const Error& reason);

  PartitionId id() const;
  const PartitionState& state() const { return state_; }
  const TopicSettings& settings() const { return settings_; }
  LeaderEpoch leader_epoch() const { return state_.leader_epoch; }
  const std::shared_ptr<Log>& log() const { return log_; }
  Headroom& headroom() const { return host_.headroom; }
  Offset start_offset() const;
  // Consumers see, and acks=all waits for, only what lies below.
  Offset high_watermark() const;

  // Notified when anything here may have changed. The observer is called too, and must not wait.
  Signal& changed() { return changed_; }
  void observe(std::function<void()> observer) { observer_ = std::move(observer); }

  // For clients.

  // Whether this replica serves a client that believes `epoch` to be current. None skips that test.
  Result<void> check_leader(LeaderEpoch epoch = {}) const;
  // Fails with offset_not_available while an earlier leader may have told of a higher watermark.
  Result<void> check_watermark_is_current() const;

  // Checks a producer's bytes. Waits for a worker if they are many.
  Result<Batch> admit(const Bytes& bytes) const;
  // Checks the sequence, assigns offsets and appends, all without waiting.
  Result<Appended> append(Batch batch, Acks acks, const std::optional<Voucher>& voucher = {});
  // Nothing while it is too early to tell.
  std::optional<Result<void>> outcome(const Appended& appended, Acks acks) const;

  // Whole batches from the one that holds `from`, out of one segment; an empty range from the high
  // watermark on. `first_batch_regardless` lets that batch exceed `max_bytes`. May wait.
  Result<FileRange> read(Offset from, std::uint64_t max_bytes, bool first_batch_regardless) const;

  // The same, up to last_stable_offset().
  Result<StableRange> read_committed(Offset from, std::uint64_t max_bytes,
                                     bool first_batch_regardless) const;
  // Every transaction below is decided for good.
  Offset last_stable_offset() const;

  // The first visible record at or after `time`, and the one with the greatest timestamp. May wait.
  Result<std::optional<TimedOffset>> find_time(Timestamp time) const;
  Result<std::optional<TimedOffset>> find_max_timestamp() const;

  // The epoch in which the record at `offset` was written, or would be.
  LeaderEpoch epoch_at(Offset offset) const;
  // The greatest epoch not above `epoch`, and where it ends; none for an epoch yet to come.
  EpochEnd end_of_epoch(LeaderEpoch epoch) const;

  // The offset below which DeleteRecords may delete: the one given, or with none the watermark.
  Result<Offset> deletion_point(Offset offset) const;

  // For coordinators.

  // Whether a transactional batch of this producer would be its transaction's first here.
  bool needs_voucher(ProducerId producer, ProducerEpoch epoch) const;
  Voucher blank_voucher() const;
  // A batch that this broker has built: it has no sequence, and may wait for replicas to return.
  Result<Appended> append_own(Batch batch, const std::optional<Voucher>& voucher = {});
  // A repeated marker succeeds. If the coordinator `raised_epoch` to end the transaction, only an
  // epoch above the open transaction's ends it.
  Result<Appended> append_marker(const Marker& marker, bool raised_epoch);
  // Called within append_marker(), with the marker's offset. It must not wait.
  using MarkerObserver = std::function<void(const Marker&, Offset)>;
  void observe_markers(MarkerObserver observer) { marker_observer_ = std::move(observer); }

  // As the leader of other replicas.

  bool leads() const { return leader_.has_value(); }
  // Whether it leads that broker, which believes `epoch` to be current.
  bool leads(NodeId follower, LeaderEpoch epoch) const;
  LeaderState leader_state() const;
  bool is_throttled_as_leader() const { return throttled_as_leader_; }
  // Only if the follower's log agrees with this one.
  void on_follower(const FollowerId& follower, const Holding& holding);
  void on_follower_compacted(NodeId follower, Offset below);
  // It is behind, and its disk is too full to catch up.
  void on_follower_stuck(NodeId follower);
  void review_isr();
  bool has_isr_proposal() const { return leader_ && leader_->proposal(); }
  IsrProposal isr_proposal() const;

  // As a follower.

  // The broker to fetch from, if any.
  NodeId source() const;
  Position position() const;
  // Nothing until the leader has said that the logs agree.
  std::optional<Holding> agreed_holding() const;
  // Fails with corrupt_message at a batch that it cannot take.
  Result<void> take(const PartitionNews& news);

  // For the cleaner.

  // Nothing while the log must be left alone. The number changes whenever it has been repaired.
  std::optional<std::int64_t> sound_since() const;
  // Compaction may go by the records below.
  Offset cleanable_below() const;
  // As far as this replica has heard.
  CompactedBelow compacted() const;
  // Tombstones and markers below may go, once their time has come.
  Offset purgeable_below() const;

  // Upkeep.

  // A replica that needs a repair neither leads nor follows until repair(), which waits, is done.
  bool needs_repair() const { return repair_ && !repair_has_begun_; }
  void repair();
  bool has_damage_to_report() const;
  // The metadata now shows that the controller knows.
  void on_damage_reported();
  LogEnd log_end(LeaderEpoch leaderless_epoch) const;

  // Lets go of the segments and the producers that have outlived their settings.
  void expire(std::chrono::milliseconds producer_lifetime);

 private:
  struct Salvage {};
  // To cut at an offset, to restart at an origin, to drop what is damaged, or to save marks.
  using Repair = std::variant<Offset, LogOrigin, Salvage, CompactionMarks>;

  bool is_named_leader() const { return state_.leader == host_.self; }
  bool has_enough_in_sync() const { return std::ssize(state_.isr) >= state_.min_isr; }
  bool is_guarded(Safeguard bug) const { return env_.safeguards.guard_against(bug); }

  void begin_epoch();
  void configure_log();
  void settle_role();
  void advance();
  void raise_watermark(Offset offset);
  bool propose_isr();
  bool may_commit_more() const;

  std::optional<Repair> repair_due();
  Repair cut_at(Offset offset) const;
  Result<void> carry_out(const Repair& repair);
  Result<void> append_copies(const PartitionNews& news);
  Holding holding() const;

  std::optional<Repair> prepare_to_copy(const LeaderState& leader);
  bool can_go_on_from(const LeaderState& leader) const;
  bool has_compacted_past(Offset offset) const;
  std::optional<Repair> marks_to_lower() const;

  const ReplicaHost& host_;
  const Env& env_;
  const std::shared_ptr<Log> log_;
  const ProducerId inherited_producers_;
  PartitionState state_{.leader_epoch = {}};
  TopicSettings settings_;
  bool throttled_as_leader_ = false;
  bool throttled_as_follower_ = false;
  Result<void> in_service_;

  Offset high_watermark_;
  std::optional<Leader> leader_;
  // What the leader of this epoch last said, once it has found the two logs to agree.
  std::optional<LeaderState> heard_;
  bool leader_allows_caching_ = true;
  // The purged_below() of this epoch's leader, when the log was last known to be a fit start for a
  // copy of that leader's.
  Offset fits_purge_;

  std::optional<Repair> repair_;
  bool repair_has_begun_ = false;
  std::int64_t repairs_ = 0;
  bool damage_is_reported_ = false;

  mutable Signal changed_;
  std::function<void()> observer_;
  MarkerObserver marker_observer_;
};

}  // namespace reprise
