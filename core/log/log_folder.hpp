// The folder of one log, `topic-N`. It appears and disappears by a rename, so that a folder of that
// name is always complete.
#pragma once

#include <string>
#include <vector>

#include "core/log/checkpoint.hpp"

namespace reprise {

// Says whose records the folder holds, which its name cannot: a deleted topic's name is reused.
struct LogIdentity {
  static constexpr Format format{"RPLI", 1};
  static constexpr std::string_view file_name = "partition.meta";

  LogId id{};
  TopicId topic;
  TopicPartition name;

  PartitionId partition() const { return {topic, name.partition}; }

  void fields(auto& f) {
    f(id);
    f(topic);
    f(name.topic);
    f(name.partition);
  }
};

struct FoundFolders {
  std::vector<LogIdentity> logs;
  // The names of those whose identity is damaged.
  std::vector<std::string> nameless;
  // Half made or half removed.
  std::vector<std::string> unused;
};

// Changes nothing. A folder that is no log's is reported and left alone.
Result<FoundFolders> find_log_folders(const Env& env, const std::string& data_folder);

// Gives a nameless folder back its identity, if the checkpoint knows just one log that it can be.
Result<void> restore_identities(const Env& env, const std::string& data_folder,
                                const std::vector<LogIdentity>& saved, FoundFolders& found);

// These two renames are durable once the data folder is synced. The second returns the new path.
Result<void> make_log_folder(const Env& env, const std::string& data_folder,
                             const LogIdentity& log);
Result<std::string> disuse_log_folder(const Env& env, const std::string& data_folder,
                                      const LogIdentity& log);

// Where a log's folder is while it is being made or removed.
std::string unused_path(const std::string& data_folder, LogId log);
Result<void> remove_unused_folder(const Env& env, const std::string& path);

}  // namespace reprise
