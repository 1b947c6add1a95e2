#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>

#include "core/log/committer.hpp"
#include "core/log/folder_identity.hpp"
#include "core/log/scrubber.hpp"

namespace reprise {

struct Evidence;

struct FolderSettings {
  std::string path;
  NodeId node;
  std::uint64_t journal_bytes = 0;
  std::chrono::milliseconds checkpoint_interval{};
  // Between the starts of two passes that check every batch, the first soon after opening. 0: none.
  std::chrono::milliseconds scrub_interval{};
  std::int64_t scrub_bytes_per_second = 0;  // 0: no limit.
};

struct WantedLog {
  TopicId topic;
  TopicPartition name;
};

// A node's logs, and what they share: the lock, the journal, the checkpoint and the committer.
// It outlives every reference to its logs.
class DataFolder {
 public:
  using TopicLogs = std::map<std::int32_t, std::shared_ptr<Log>>;

  // When this returns, all that the logs hold is synced. A damaged log is there, but closed.
  // Fails with corrupt_message if the checkpoint is damaged, or the journal cannot be read.
  static Result<std::unique_ptr<DataFolder>> open(const Env& env, const FolderSettings& settings);
  // The same, for one who holds the lock already, perhaps to open the folder again after a failure.
  static Result<std::unique_ptr<DataFolder>> open(const Env& env, const FolderSettings& settings,
                                                  ClaimedFolder claim);

  // Leaves nothing for the next start to recover.
  Result<void> checkpoint_everything() { return committer_.checkpoint_everything(); }
  Result<void> health() const { return committer_.health(); }
  // Notified when health() fails.
  Signal& failure() { return committer_.failure(); }
  // Of the rounds that make writes durable.
  const Histogram& commit_times() const { return committer_.round_times(); }

  const std::string& path() const { return path_; }
  const FolderIdentity& identity() const { return claim_.identity; }
  const std::map<TopicId, TopicLogs>& topics() const { return topics_; }
  // Null if there is none.
  std::shared_ptr<Log> find(const TopicId& topic, std::int32_t partition) const;

  // Logs that a checkpoint knew and whose folders are gone, until they are made again or removed.
  std::vector<PartitionId> missing() const;

  // For any one topic name, one of these at a time. After an error, some of the logs may have been
  // made or removed. A fault of the disk fails health(); a foreign folder in the way does not.
  // Each call takes a checkpoint, which names every log: so make or remove many with one.
  Result<void> create(std::span<const WantedLog> wanted);
  Result<void> remove(std::span<const PartitionId> partitions);

 private:
  DataFolder(const Env& env, const FolderSettings& settings, ClaimedFolder claim);

  Result<void> recover();
  Result<std::map<LogId, Evidence>> gather_evidence(const std::vector<LogIdentity>& logs);
  Result<void> recover_one(const LogIdentity& identity, const Evidence& evidence);
  std::shared_ptr<Log> add(const LogIdentity& identity, LogContents contents);
  void remember_absent_logs(std::map<LogId, Evidence>& evidence, const FoundFolders& found);
  const SavedLog* find_absent(PartitionId partition) const;
  Result<void> make_logs(const std::vector<LogIdentity>& logs);
  Result<void> remove_logs(const std::vector<std::shared_ptr<Log>>& logs);
  Result<void> fail_unless(const Result<void>& outcome);
  std::string folder_of(const LogIdentity& log) const;

  const Env& env_;
  const std::string path_;
  const ClaimedFolder claim_;
  OpenFiles open_files_;
  FreshCopies fresh_copies_;
  Journal journal_;
  std::map<TopicId, TopicLogs> topics_;
  Committer committer_;
  Scrubber scrubber_;
};

// After that failure, lets the next open() go by the segments alone.
Result<void> abandon_checkpoint(const Env& env, const std::string& path);

// Whether the disk under a data folder takes a write and a sync, now.
Result<void> probe_disk(const Env& env, const std::string& path);

}  // namespace reprise
