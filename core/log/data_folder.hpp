#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>

#include "core/log/committer.hpp"
#include "core/log/folder_identity.hpp"

namespace reprise {

struct Evidence;

struct FolderSettings {
  std::string path;
  NodeId node;
  std::uint64_t journal_bytes = 0;
  std::chrono::milliseconds checkpoint_interval{};
};

// A node's logs, and what they share: the lock, the journal, the checkpoint and the committer.
// It outlives every reference to its logs.
class DataFolder {
 public:
  using TopicLogs = std::map<std::int32_t, std::shared_ptr<Log>>;

  // When this returns, all that the logs hold is synced. A damaged log is there, but closed.
  static Result<std::unique_ptr<DataFolder>> open(const Env& env, const FolderSettings& settings);

  // Leaves nothing for the next start to recover.
  Result<void> checkpoint_everything() { return committer_.checkpoint_everything(); }
  Result<void> health() const { return committer_.health(); }

  const std::string& path() const { return path_; }
  const FolderIdentity& identity() const { return claim_.identity; }
  const std::map<TopicId, TopicLogs>& topics() const { return topics_; }
  // Null if there is none.
  std::shared_ptr<Log> find(const TopicId& topic, std::int32_t partition) const;

  // One of these two at a time. After an error, some of the logs may have been made.
  Result<void> create(const TopicId& topic, const std::string& name,
                      std::span<const std::int32_t> partitions);
  Result<void> remove(const TopicId& topic);

 private:
  DataFolder(const Env& env, const FolderSettings& settings, ClaimedFolder claim);

  Result<void> recover();
  Result<std::map<LogId, Evidence>> gather_evidence(const std::vector<LogIdentity>& logs);
  Result<void> recover_one(const LogIdentity& identity, const Evidence& evidence);
  std::shared_ptr<Log> add(const LogIdentity& identity, LogContents contents);
  void report_if_replacing(const LogIdentity& log);
  std::string folder_of(const LogIdentity& log) const;

  const Env& env_;
  const std::string path_;
  const ClaimedFolder claim_;
  OpenFiles open_files_;
  Journal journal_;
  std::map<TopicId, TopicLogs> topics_;
  Committer committer_;
};

}  // namespace reprise
