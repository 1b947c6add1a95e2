// A node's copy of the metadata: a Log, the snapshot that stands for its beginning, and the voter
// sets in the two. The latest batches stay in memory, so that a slow disk holds up no fetch.
#pragma once

#include <deque>
#include <memory>

#include "core/log/log.hpp"
#include "core/quorum/messages.hpp"

namespace reprise {

struct MetadataSnapshot {
  static constexpr Format format{"RPQS", 1};
  static constexpr std::string_view file_name = "metadata-snapshot";

  LogTip tip;
  Membership membership;
  std::vector<Bytes> entries;

  void fields(auto& f) {
    f(tip);
    f(membership);
    f(entries);
  }
};

class MetadataLog {
 public:
  // Reads and checks all that the snapshot does not cover. What damage() finds is corrupt_message.
  static Result<std::shared_ptr<MetadataLog>> load(const Env& env, std::shared_ptr<Log> log);

  Log& log() const { return *log_; }
  LogTip tip() const { return {epoch_before(end()), end()}; }
  Offset end() const { return log_->end(); }
  // Where the records that can be read begin. The snapshot covers all before.
  Offset floor() const;
  const MembershipHistory& memberships() const { return memberships_; }
  // Whether it is being cut or replaced, and how often that has begun.
  bool is_in_flux() const { return is_in_flux_; }
  std::uint64_t cuts() const { return cuts_; }

  // Damage to what the snapshot does not cover. The log tells only of the first damage that is
  // found, so once it has any, this may change with no signal.
  std::optional<Error> damage() const;
  // Lets go of the damaged segments that the snapshot covers. Never waits.
  void trim_damage();

  // 0 if there is none.
  Offset snapshot_end() const { return snapshot_end_; }
  const Bytes& sealed_snapshot() const { return sealed_snapshot_; }
  std::int64_t bytes_since_snapshot() const { return bytes_since_snapshot_; }

  // These never wait. The first two are for a leader, and the last checks what a leader has sent.
  Result<void> append(LeaderEpoch epoch, const std::vector<Bytes>& entries);
  Result<void> append(LeaderEpoch epoch, const Membership& membership);
  Result<void> append_fetched(LeaderEpoch leader_epoch, const Bytes& encoded);

  // At least one batch, if `from` is below `limit`. offset_out_of_range if the log has been trimmed
  // or cut under the reader.
  Result<std::vector<Batch>> read(Offset from, Offset limit, std::uint64_t max_bytes);

  Likeness likeness_of(const LogTip& other) const;
  // The latest epoch here that is not above `epoch`, and where it ends.
  LogTip end_of(LeaderEpoch epoch) const;

  Result<void> truncate(Offset offset);
  // Replaces everything with a leader's snapshot. corrupt_message if that is damaged.
  Result<void> install(const Bytes& sealed);
  // Does nothing if there is a later one.
  Result<void> save_snapshot(Offset end, const std::vector<Bytes>& entries);
  // Until nobody is changing its files.
  void wait_until_idle();

 private:
  MetadataLog(const Env& env, std::shared_ptr<Log> log) : env_(env), log_(std::move(log)) {}

  LeaderEpoch epoch_before(Offset offset) const;
  bool is_covered(const Segment& segment) const;

  Result<void> load_snapshot();
  Result<void> scan();
  Result<void> append(const Batch& batch);
  Result<void> take_note_of(const Batch& batch);
  Result<std::vector<Batch>> read_from_disk(Offset from, Offset limit, std::uint64_t max_bytes);
  Result<void> write_snapshot(const Bytes& sealed, const LogTip& tip);
  Result<void> restart_behind(const MetadataSnapshot& snapshot);

  const Env& env_;
  const std::shared_ptr<Log> log_;
  MembershipHistory memberships_;
  // Reaches to the end, and takes in at least all that is not yet written.
  std::deque<Batch> recent_;
  std::size_t recent_bytes_ = 0;

  Bytes sealed_snapshot_;
  Offset snapshot_end_{0};
  LeaderEpoch snapshot_epoch_;
  std::int64_t bytes_since_snapshot_ = 0;

  bool is_in_flux_ = false;
  std::uint64_t cuts_ = 0;
  bool is_busy_ = false;
  Signal idle_;
};

// What the quorum's users have put in a batch.
Result<std::vector<Bytes>> entries_in(const Batch& batch);

}  // namespace reprise
