// Each safeguard is a rule whose absence has lost, doubled or reordered data in some real system.
// The simulator can switch one off, to replay that bug and to prove that its checkers see it. Off
// only omits the protection. The real runtime has no way to do so.
#pragma once

#include <cstdint>
#include <string_view>

namespace reprise {

// Named for the bug that each prevents.
enum class Safeguard {
  dir_not_synced,
  fsync_retried,
  false_clean_shutdown,
  rot_as_torn_tail,
  truncate_to_hw,
  fast_failover_divergence,
  stale_epoch_fetch,
  diverged_fetch_counted,
  pending_isr_ignored,
  isr_join_too_early,
  stale_broker_epoch,
  hw_goes_backwards,
  hw_below_min_isr,
  last_replica_standing,
  ack_after_demotion,
  raft_reply_before_sync,
  old_epoch_commit,
  partial_partition,
  recreated_topic,
  retry_not_recognised,
  snapshot_outlives_truncation,
  first_batch_overtaken,
  producer_state_dropped,
  producer_id_reused,
  answer_before_load,
  zombie_commit,
  stuck_rebalance,
  hanging_transaction,
  delayed_endtxn,
  late_marker,
  prepared_txn_forgotten,
  pending_offsets_ignored,
  read_past_lso,
  cleaned_while_away,
  clean_past_hw,
  marker_before_data,
};

struct SafeguardDescription {
  Safeguard safeguard;
  std::string_view name;
  std::string_view rule;
};

inline constexpr SafeguardDescription all_safeguards[] = {
    {Safeguard::dir_not_synced, "dir-not-synced",
     "Nothing in a new segment counts as durable until its directory is synced."},
    {Safeguard::fsync_retried, "fsync-retried",
     "A failed sync takes the logs offline, and recovery reads the disk, not the page cache."},
    {Safeguard::false_clean_shutdown, "false-clean-shutdown",
     "A log that ran cached stays in doubt after a crash, until the controller has been told."},
    {Safeguard::rot_as_torn_tail, "rot-as-torn-tail",
     "A log that ends below its synced offset is damaged: it goes offline and is not cut."},
    {Safeguard::truncate_to_hw, "truncate-to-hw",
     "A follower cuts only where leader epochs show that it diverges, never to its watermark."},
    {Safeguard::fast_failover_divergence, "fast-failover-divergence",
     "A follower cuts to the lower of the two logs' ends of an epoch, until they agree."},
    {Safeguard::stale_epoch_fetch, "stale-epoch-fetch",
     "A replica's fetch, and the answer to it, count only in exactly the leader's epoch."},
    {Safeguard::diverged_fetch_counted, "diverged-fetch-counted",
     "A fetch that finds divergence moves neither the follower's position nor a watermark."},
    {Safeguard::pending_isr_ignored, "pending-isr-ignored",
     "The high watermark waits for the proposed ISR too, until the outcome is certain."},
    {Safeguard::isr_join_too_early, "isr-join-too-early",
     "To join the ISR, a follower reaches the watermark and the start of the leader's epoch."},
    {Safeguard::stale_broker_epoch, "stale-broker-epoch",
     "Only a live broker joins the ISR, and only in the life in which it caught up."},
    {Safeguard::hw_goes_backwards, "hw-goes-backwards",
     "A leader tells no latest offset until its watermark has reached its epoch's start."},
    {Safeguard::hw_below_min_isr, "hw-below-min-isr",
     "The high watermark stands still while the ISR is below its minimum."},
    {Safeguard::last_replica_standing, "last-replica-standing",
     "A replica that may have lost records is elected last, and only if it has the most."},
    {Safeguard::ack_after_demotion, "ack-after-demotion",
     "A write that waits fails when its leader's epoch ends."},
    {Safeguard::raft_reply_before_sync, "raft-reply-before-sync",
     "A voter reveals and counts only the votes and the metadata that it has synced."},
    {Safeguard::old_epoch_commit, "old-epoch-commit",
     "A quorum's leader commits nothing until a record of its own epoch is on a majority."},
    {Safeguard::partial_partition, "partial-partition",
     "A voter wins a pre-vote before it stands, and a leader without a majority resigns."},
    {Safeguard::recreated_topic, "recreated-topic",
     "Logs and replica fetches go by topic id, and strays are removed before serving."},
    {Safeguard::retry_not_recognised, "retry-not-recognised",
     "A retry of one of a producer's latest batches gets its original offset."},
    {Safeguard::snapshot_outlives_truncation, "snapshot-outlives-truncation",
     "A log that is cut rebuilds its producers' state from what is left."},
    {Safeguard::first_batch_overtaken, "first-batch-overtaken",
     "An unknown producer starts at sequence 0 wherever its state cannot have expired."},
    {Safeguard::producer_state_dropped, "producer-state-dropped",
     "A producer's state outlives the deletion of its records."},
    {Safeguard::producer_id_reused, "producer-id-reused",
     "A block of producer ids is committed before any of them is handed out."},
    {Safeguard::answer_before_load, "answer-before-load",
     "A coordinator answers only once it has replayed its whole log, and that is committed."},
    {Safeguard::zombie_commit, "zombie-commit",
     "A commit's member and generation are checked in the same step as its append."},
    {Safeguard::stuck_rebalance, "stuck-rebalance",
     "Joining and syncing each have a deadline that heartbeats cannot extend."},
    {Safeguard::hanging_transaction, "hanging-transaction",
     "A transaction's first write to a partition needs its coordinator's word."},
    {Safeguard::delayed_endtxn, "delayed-endtxn",
     "Every commit and abort raises the epoch of a producer that can follow that."},
    {Safeguard::late_marker, "late-marker",
     "A marker from an old coordinator, or for an earlier transaction, ends nothing."},
    {Safeguard::prepared_txn_forgotten, "prepared-txn-forgotten",
     "A decision is replicated first, and a new coordinator sends its markers again."},
    {Safeguard::pending_offsets_ignored, "pending-offsets-ignored",
     "Stable offsets are withheld while a transaction may still change them."},
    {Safeguard::read_past_lso, "read-past-lso",
     "A transaction holds the last stable offset until its marker is committed."},
    {Safeguard::cleaned_while_away, "cleaned-while-away",
     "Tombstones and markers stay until every replica has compacted past them."},
    {Safeguard::clean_past_hw, "clean-past-hw",
     "Compaction goes only by records that are committed and stable."},
    {Safeguard::marker_before_data, "marker-before-data",
     "A marker, and the note of its abort, outlast all of its transaction's records."},
};

class Safeguards {
 public:
  bool guard_against(Safeguard bug) const { return (off_ & bit(bug)) == 0; }

  Safeguards without(Safeguard bug) const {
    Safeguards fewer = *this;
    fewer.off_ |= bit(bug);
    return fewer;
  }

 private:
  static std::uint64_t bit(Safeguard bug) { return std::uint64_t{1} << static_cast<unsigned>(bug); }

  std::uint64_t off_ = 0;
};

}  // namespace reprise
