#pragma once

#include <functional>
#include <ostream>
#include <set>
#include <string>
#include <vector>

#include "core/env/wait.hpp"
#include "core/log/data_folder.hpp"
#include "sim/world/world.hpp"

namespace reprise {

inline constexpr TopicId orders_id{{7}};

inline std::vector<WantedLog> logs_of_orders(const std::vector<std::int32_t>& partitions) {
  std::vector<WantedLog> logs;
  logs.reserve(partitions.size());
  for (const std::int32_t index : partitions) logs.push_back({orders_id, {"orders", index}});
  return logs;
}

// A data folder that is open, with the log orders-0 in it.
struct OpenLog {
  const Env& env;
  DataFolder& folder;
  Log& log;

  // One batch, of a record for each value.
  Batch append(const std::vector<std::string>& values, Timestamp time = {1000},
               ProducerSequence producer = {}, LeaderEpoch epoch = {0}) const;
  Batch append_batch(Batch batch, LeaderEpoch epoch = {0}) const;
  // One record in the producer's transaction; and the marker that ends it.
  Batch transact(std::int64_t producer, const std::string& value, LeaderEpoch epoch = {0}) const;
  Batch end_transaction(std::int64_t producer, bool commits, LeaderEpoch epoch = {0}) const;
  // Rewrites the finished segments from the one that holds `from` up to `below` as one.
  Result<void> compact(Offset from, Offset below, const std::set<std::int64_t>& dropped) const;
  // Takes over what another log has beyond its end, as a follower does.
  void copy_from(Log& leader, std::uint64_t bytes_at_once = 200) const;

  void wait_until_written() const;
  void wait_until_synced() const;
  std::vector<Batch> batches() const;
  std::vector<std::string> values() const;
  std::vector<Batch> batches_in(const FileRange& range) const;
  // The data that a consumer with read_committed takes from one answer.
  std::vector<Batch> visible_in(const StableRange& range) const;
  // Commits all that is held, and reads up to the last stable offset.
  std::vector<std::string> committed_values(std::uint64_t bytes_at_once = 1) const;
  // The log of another partition of the topic, which is made if need be.
  OpenLog partition(std::int32_t index) const;
};

// A machine whose data folder is opened again and again.
struct LogRig {
  explicit LogRig(sim::WorldOptions options = {.rare_turns = false})
      : world(std::move(options)), machine(world.machine("broker")), drive(machine.drive()) {}

  // Opens the folder, runs the body, and exits without a checkpoint, as a crash would.
  void run(const std::function<void(const OpenLog&)>& body);
  // Only opens it.
  Result<void> try_to_open();

  void fail_next_sync_of(std::string suffix);

  std::vector<std::string> files_ending(std::string_view suffix) const;
  // The name and content of every file under a folder.
  std::map<std::string, std::string> contents(const std::string& folder) const;

  FolderSettings folder_settings{.path = "data",
                                 .node = {1},
                                 .journal_bytes = 1024 * 1024,
                                 .checkpoint_interval = std::chrono::minutes{10}};
  LogSettings log_settings;
  sim::World world;
  sim::Machine& machine;
  sim::Drive& drive;
};

Batch batch_of(const std::vector<std::string>& values, Timestamp time = {1000},
               ProducerSequence producer = {});

template <class Tag, class Number>
void PrintTo(Id<Tag, Number> id, std::ostream* out) {
  *out << id.value;
}

}  // namespace reprise
