// One checker for each guarantee. None knows the run's settings: what they allow is reported too.
#pragma once

#include <set>
#include <span>
#include <vector>

#include "sim/check/anomaly.hpp"
#include "sim/check/history.hpp"
#include "sim/check/log_view.hpp"

namespace reprise::sim {

// Runs them all.
std::vector<Anomaly> check(const History& history);

// What was acknowledged, or delivered, is there at the end, unless a trim, retention or compaction
// reached it.
void check_lost_writes(const LogView& view, Findings& findings);
// So are the topics and partitions whose creation was acknowledged.
void check_lost_partitions(const History& history, Findings& findings);
// A record is at one offset only.
void check_duplicates(const LogView& view, Findings& findings);
// An offset holds one record only.
void check_inconsistent_offsets(const LogView& view, Findings& findings);
// A producer's records lie in the order in which it sent them.
void check_nonmonotonic_sends(const LogView& view, Findings& findings);
// A record that was refused is not in the log.
void check_aborted_reads(const LogView& view, Findings& findings);

// What is read is what was sent.
void check_corrupt_reads(const LogView& view, Findings& findings);
// And no batch fails a consumer's checks.
void check_unreadable_batches(const History& history, Findings& findings);
// A consumer passes over no record, unless a trim, retention or compaction reached it.
void check_poll_skips(const LogView& view, Findings& findings);
// A consumer never goes back.
void check_nonmonotonic_polls(const LogView& view, Findings& findings);
// Each subscriber receives every record that is in the log at the end.
void check_unseen(const LogView& view, Findings& findings);

// The latest offset never falls below one that was shown to be committed.
void check_offset_regressions(const LogView& view, Findings& findings);
// A lookup by time finds the first record at or after that time.
void check_lookups(const LogView& view, Findings& findings);
// Records below an acknowledged trim stay gone.
void check_resurrected_records(const LogView& view, Findings& findings);
// So do deleted topics, and their records.
void check_resurrected_topics(const History& history, Findings& findings);

// A consumer is given nothing of a transaction that aborts; with read_committed, nor of an open
// one.
void check_isolation(const LogView& view, Findings& findings);
// Of a committed transaction every replica shows every record.
void check_atomicity(const History& history, std::span<const LogView> views, Findings& findings);
// A pipeline commits one output for each record of its input.
void check_pipelines(const LogView& view, Findings& findings);
// Every replica has the last value of each key, and none that was deleted.
void check_keys(const LogView& view, Findings& findings);

// A group's offset is the one that it last committed, and never falls. A member that takes over a
// partition goes on from there. What the group is given, it processes; only once, if it claims so.
void check_groups(const LogView& view, Findings& findings);
// Reports the records that a group has gone past, and that are not among these.
void report_unprocessed(const LogView& view, const Subscription& group,
                        const std::set<RecordId>& processed, Findings& findings);
// How often members processed a record that their group had processed before.
std::int64_t count_redeliveries(const History& history);

// An epoch has one leader. Replicas agree on what is committed, and that never changes. A log that
// is recovered holds all that it had synced. Returns who led each log.
Successions check_replicas(const History& history, Findings& findings);
// No leader lacks a committed record, even one that no client has missed.
void check_leaders(const History& history, const Successions& successions, Findings& findings);

// Without faults, clients get their answers. With them, writes resume in time wherever they can.
void check_stalls(const History& history, Findings& findings);
// So do a group's deliveries.
void check_stuck_groups(const LogView& view, Findings& findings);
// No invariant fails, and every node starts and stops cleanly.
void check_nodes(const History& history, Findings& findings);
// Nobody gets past a login or an ACL that should stop them.
void check_access(const History& history, Findings& findings);

}  // namespace reprise::sim
