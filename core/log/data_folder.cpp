#include "core/log/data_folder.hpp"

#include <algorithm>
#include <set>

#include "core/env/wait.hpp"
#include "core/log/file_sync.hpp"
#include "core/log/recovery.hpp"

namespace reprise {
namespace {

Result<std::optional<Checkpoint>> read_checkpoint(const Env& env, const std::string& folder) {
  const std::string path = path_in(folder, Checkpoint::file_name);
  if (TRY(await(env, env.disk.exists(path)))) {
    const auto file = TRY(await(env, env.disk.open(path, Open::existing)));
    TRY(distrust_cache(env, *file));
  }
  return read_sealed_file<Checkpoint>(env, path);
}

std::vector<LogIdentity> saved_identities(const std::map<LogId, Evidence>& evidence) {
  std::vector<LogIdentity> logs;
  for (const auto& [id, of_log] : evidence) {
    if (const auto& saved = of_log.saved) {
      logs.push_back({id, saved->topic, {saved->name, saved->partition}});
    }
  }
  return logs;
}

bool is_empty_folder(const Env& env, const std::string& path) {
  const auto entries = await(env, env.disk.list(path));
  return entries && entries->empty();
}

}  // namespace

Result<std::unique_ptr<DataFolder>> DataFolder::open(const Env& env,
                                                     const FolderSettings& settings) {
  return open(env, settings, TRY(claim_folder(env, settings.path, settings.node)));
}

Result<std::unique_ptr<DataFolder>> DataFolder::open(const Env& env, const FolderSettings& settings,
                                                     ClaimedFolder claim) {
  std::unique_ptr<DataFolder> folder{new DataFolder{env, settings, std::move(claim)}};
  TRY(folder->recover());
  return folder;
}

DataFolder::DataFolder(const Env& env, const FolderSettings& settings, ClaimedFolder claim)
    : env_(env),
      path_(settings.path),
      claim_(std::move(claim)),
      open_files_(env),
      journal_(env, path_, settings.journal_bytes),
      committer_(env, path_, journal_, settings.checkpoint_interval),
      scrubber_(env, committer_, settings.scrub_interval, settings.scrub_bytes_per_second) {}

Result<void> DataFolder::recover() {
  // A process that crashed may have left renames that a power loss could still undo.
  TRY(await(env_, env_.disk.sync_directory(path_)));

  // Whatever can be refused for its version is read before anything is changed.
  FoundFolders found = TRY(find_log_folders(env_, path_));
  std::map<LogId, Evidence> evidence = TRY(gather_evidence(found.logs));
  TRY(restore_identities(env_, path_, saved_identities(evidence), found));
  remember_absent_logs(evidence, found);

  TRY(run_concurrently(env_, found.logs.size(), [&](std::size_t i) {
    return recover_one(found.logs[i], evidence.at(found.logs[i].id));
  }));
  committer_.start();
  TRY(committer_.checkpoint());
  for (const std::string& unused : found.unused) TRY(remove_unused_folder(env_, unused));

  for (const std::shared_ptr<Log>& log : committer_.logs()) log->introduce();
  for (const PartitionId& partition : missing()) {
    env_.probes.witness({.kind = Fact::Kind::damaged, .partition = partition});
  }
  scrubber_.start();
  return {};
}

void DataFolder::remember_absent_logs(std::map<LogId, Evidence>& evidence,
                                      const FoundFolders& found) {
  std::set<LogId> present;
  for (const LogIdentity& log : found.logs) present.insert(log.id);
  for (const auto& [id, of_log] : evidence) {
    if (!of_log.saved || present.contains(id)) continue;
    const bool was_being_removed = std::ranges::count(found.unused, unused_path(path_, id)) > 0;
    if (!was_being_removed) committer_.absent().push_back(remember_absent(of_log));
  }
  for (const LogIdentity& log : found.logs) {
    evidence.at(log.id).replaces_absent = find_absent(log.partition()) != nullptr;
  }
}

Result<std::map<LogId, Evidence>> DataFolder::gather_evidence(
    const std::vector<LogIdentity>& logs) {
  std::optional<Checkpoint> found = TRY(read_checkpoint(env_, path_));
  std::map<LogId, Evidence> evidence;
  for (const LogIdentity& log : logs) evidence[log.id].checkpoint_exists = found.has_value();

  Checkpoint checkpoint = std::move(found).value_or(Checkpoint{});
  for (SavedLog& saved : checkpoint.logs) evidence[saved.id].saved = std::move(saved);
  std::vector<JournalEntry> entries = TRY(journal_.recover(checkpoint.journal_generation));
  for (JournalEntry& entry : entries) evidence[entry.log].journal.push_back(std::move(entry));
  return evidence;
}

Result<void> DataFolder::recover_one(const LogIdentity& identity, const Evidence& evidence) {
  Recovered recovered = TRY(recover_log(open_files_, folder_of(identity), identity, evidence));
  const std::shared_ptr<Log> log = add(identity, std::move(recovered.contents));
  for (const Batch& batch : recovered.missing) log->append(batch);
  return {};
}

std::shared_ptr<Log> DataFolder::add(const LogIdentity& identity, LogContents contents) {
  auto log = std::make_shared<Log>(committer_, open_files_, fresh_copies_, identity,
                                   folder_of(identity), std::move(contents));
  topics_[identity.topic][identity.name.partition] = log;
  committer_.add(log);
  return log;
}

std::string DataFolder::folder_of(const LogIdentity& log) const {
  return path_in(path_, to_string(log.name));
}

std::shared_ptr<Log> DataFolder::find(const TopicId& topic, std::int32_t partition) const {
  const auto logs = topics_.find(topic);
  if (logs == topics_.end()) return nullptr;
  const auto log = logs->second.find(partition);
  return log == logs->second.end() ? nullptr : log->second;
}

const SavedLog* DataFolder::find_absent(PartitionId partition) const {
  for (const SavedLog& absent : committer_.absent()) {
    if (PartitionId{absent.topic, absent.partition} == partition) return &absent;
  }
  return nullptr;
}

std::vector<PartitionId> DataFolder::missing() const {
  std::set<PartitionId> partitions;
  for (const SavedLog& absent : committer_.absent()) {
    if (!find(absent.topic, absent.partition)) partitions.insert({absent.topic, absent.partition});
  }
  return {partitions.begin(), partitions.end()};
}

Result<void> DataFolder::create(std::span<const WantedLog> wanted) {
  TRY(health());
  std::vector<LogIdentity> logs;
  Result<void> outcome;
  const auto plan = [&](std::size_t i) -> Result<void> {
    if (find(wanted[i].topic, wanted[i].name.partition)) return {};
    const LogIdentity log{LogId{env_.random.next()}, wanted[i].topic, wanted[i].name};
    const bool is_taken = TRY(await(env_, env_.disk.exists(folder_of(log))));
    // One partition's trouble must not stop the others.
    if (is_taken && !is_empty_folder(env_, folder_of(log))) {
      outcome = fail(ErrorCode::kafka_storage_error, "{} is in the way; move it", folder_of(log));
    } else {
      logs.push_back(log);
    }
    return {};
  };
  TRY(fail_unless(run_concurrently(env_, wanted.size(), plan)));
  if (!logs.empty()) TRY(fail_unless(make_logs(logs)));
  return outcome;
}

// Ends with a checkpoint, without which nobody would notice if one of them went missing.
Result<void> DataFolder::make_logs(const std::vector<LogIdentity>& logs) {
  TRY(run_concurrently(env_, logs.size(), [&](std::size_t i) {
    env_.probes.witness(
        {.kind = Fact::Kind::created, .partition = logs[i].partition(), .offset = {0}});
    return make_log_folder(env_, path_, logs[i]);
  }));
  TRY(await(env_, env_.disk.sync_directory(path_)));

  for (const LogIdentity& log : logs) {
    const SavedLog* absent = find_absent(log.partition());
    if (absent != nullptr) {
      env_.log.error("{} was missing, and starts empty; it had reached offset {}", folder_of(log),
                     absent->synced);
    }
    add(log, empty_contents(open_files_, folder_of(log), log, absent != nullptr))->introduced_ =
        true;
  }
  return committer_.checkpoint();
}

Result<void> DataFolder::remove(std::span<const PartitionId> partitions) {
  TRY(health());
  std::vector<std::shared_ptr<Log>> logs;
  std::map<std::string, int> count_by_topic;
  for (const PartitionId& partition : partitions) {
    const auto forgotten = std::erase_if(committer_.absent(), [&](const SavedLog& log) {
      return PartitionId{log.topic, log.partition} == partition;
    });
    if (forgotten > 0) committer_.request_checkpoint_soon();
    const std::shared_ptr<Log> log = find(partition.topic, partition.index);
    if (log || forgotten > 0) {
      env_.probes.witness({.kind = Fact::Kind::removed, .partition = partition});
    }
    if (!log) continue;

    logs.push_back(log);
    ++count_by_topic[log->identity().name.topic];
    topics_.at(partition.topic).erase(partition.index);
    if (topics_.at(partition.topic).empty()) topics_.erase(partition.topic);
    log->close(fail(ErrorCode::unknown_topic_or_partition, "{} has been removed from this broker",
                    to_string(log->identity().name)));
  }
  if (logs.empty()) return {};
  for (const auto& [topic, count] : count_by_topic) {
    env_.log.info("removing {} partition(s) of topic {}", count, topic);
  }
  return fail_unless(remove_logs(logs));
}

// The renamed folders stay until a checkpoint has forgotten their logs, which a start would
// otherwise report as missing.
Result<void> DataFolder::remove_logs(const std::vector<std::shared_ptr<Log>>& logs) {
  std::vector<std::string> unused;
  for (const std::shared_ptr<Log>& log : logs) {
    log->wait_until_idle();
    unused.push_back(TRY(disuse_log_folder(env_, path_, log->identity())));
  }
  TRY(await(env_, env_.disk.sync_directory(path_)));
  for (const std::shared_ptr<Log>& log : logs) committer_.remove(*log);
  TRY(committer_.checkpoint());
  return run_concurrently(env_, unused.size(),
                          [&](std::size_t i) { return remove_unused_folder(env_, unused[i]); });
}

Result<void> DataFolder::fail_unless(const Result<void>& outcome) {
  if (!outcome) committer_.fail(outcome.error());
  return outcome;
}

// The checkpoint goes first: its absence is what puts every log in doubt.
Result<void> abandon_checkpoint(const Env& env, const std::string& path) {
  env.probes.reached("a checkpoint is abandoned");
  TRY(await(env, env.disk.remove(path_in(path, Checkpoint::file_name))));
  TRY(await(env, env.disk.sync_directory(path)));
  return Journal{env, path, 0}.remove_unreadable_files();
}

// A data folder may hold names that begin with a dot even before it has an identity.
Result<void> probe_disk(const Env& env, const std::string& path) {
  constexpr std::size_t probe_size = 64 * 1024;
  const std::string probe = path_in(path, ".probe");
  TRY(await(env, env.disk.remove(probe)));
  const Result<void> written = write_whole_file(env, probe, {Bytes{std::string(probe_size, '?')}});
  const Result<void> removed = await(env, env.disk.remove(probe));
  TRY(written);
  TRY(removed);
  return await(env, env.disk.sync_directory(path));
}

}  // namespace reprise
