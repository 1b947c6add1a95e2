#include "core/log/data_folder.hpp"

#include "core/env/wait.hpp"
#include "core/log/recovery.hpp"

namespace reprise {
namespace {

Result<std::optional<Checkpoint>> read_checkpoint(const Env& env, const std::string& folder) {
  auto checkpoint = read_sealed_file<Checkpoint>(env, path_in(folder, Checkpoint::file_name));
  if (checkpoint.code() != ErrorCode::corrupt_message) return checkpoint;
  return fail(checkpoint.code(), "{}; move it away, and the next start reads every segment instead",
              checkpoint.error().message);
}

}  // namespace

Result<std::unique_ptr<DataFolder>> DataFolder::open(const Env& env,
                                                     const FolderSettings& settings) {
  ClaimedFolder claim = TRY(claim_folder(env, settings.path, settings.node));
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
      committer_(env, path_, journal_, settings.checkpoint_interval) {}

Result<void> DataFolder::recover() {
  // A process that crashed may have left renames that a power loss could still undo.
  TRY(await(env_, env_.disk.sync_directory(path_)));

  // Whatever can be refused for its version is read before anything is changed.
  const FoundFolders found = TRY(find_log_folders(env_, path_));
  std::map<LogId, Evidence> evidence = TRY(gather_evidence(found.logs));

  for (const std::string& unused : found.unused) TRY(remove_unused_folder(env_, unused));
  TRY(run_concurrently(env_, found.logs.size(), [&](std::size_t i) {
    return recover_one(found.logs[i], evidence.at(found.logs[i].id));
  }));
  for (const LogIdentity& log : found.logs) evidence.erase(log.id);
  for (const auto& [id, of_absent] : evidence) {
    if (of_absent.saved) committer_.absent().push_back(remember_absent(of_absent));
  }
  committer_.start();
  return committer_.checkpoint();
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
  if (!recovered.damage) return {};

  const Error damage = fail(recovered.damage->code, "{} is damaged: {}", to_string(identity.name),
                            recovered.damage->message);
  env_.log.error("{}; it stays offline and untouched. See Recovery in docs/storage.md",
                 damage.message);
  log->close(damage);
  return {};
}

std::shared_ptr<Log> DataFolder::add(const LogIdentity& identity, LogContents contents) {
  auto log = std::make_shared<Log>(committer_, open_files_, identity, folder_of(identity),
                                   std::move(contents));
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

Result<void> DataFolder::create(const TopicId& topic, const std::string& name,
                                std::span<const std::int32_t> partitions) {
  std::vector<LogIdentity> made;
  Result<void> outcome;
  const auto make = [&](std::size_t i) -> Result<void> {
    const LogIdentity log{LogId{env_.random.next()}, topic, {name, partitions[i]}};
    // One partition's trouble, such as a foreign folder in its place, must not stop the others.
    if (Result<void> done = make_log_folder(env_, path_, log)) {
      made.push_back(log);
    } else {
      outcome = std::move(done);
    }
    return {};
  };
  TRY(run_concurrently(env_, partitions.size(), make));

  TRY(await(env_, env_.disk.sync_directory(path_)));
  for (const LogIdentity& log : made) {
    report_if_replacing(log);
    add(log, empty_contents(open_files_, folder_of(log), log));
  }
  return outcome;
}

void DataFolder::report_if_replacing(const LogIdentity& log) {
  for (const SavedLog& absent : committer_.absent()) {
    if (absent.topic != log.topic || absent.partition != log.name.partition) continue;
    env_.log.error("{} was missing, and starts empty; it had reached offset {}", folder_of(log),
                   absent.synced);
  }
}

Result<void> DataFolder::remove(const TopicId& topic) {
  std::erase_if(committer_.absent(), [&](const SavedLog& log) { return log.topic == topic; });
  const auto entry = topics_.extract(topic);
  if (!entry) return {};
  env_.log.info("topic {} is deleted: removing {} partition(s)",
                entry.mapped().begin()->second->identity().name.topic, entry.mapped().size());
  for (const auto& [partition, log] : entry.mapped()) {
    log->close(fail(ErrorCode::unknown_topic_or_partition, "{} has been deleted",
                    to_string(log->identity().name)));
    committer_.remove(*log);
  }

  std::vector<std::string> unused;
  for (const auto& [partition, log] : entry.mapped()) {
    log->wait_until_idle();
    unused.push_back(TRY(disuse_log_folder(env_, path_, log->identity())));
  }
  TRY(await(env_, env_.disk.sync_directory(path_)));
  return run_concurrently(env_, unused.size(),
                          [&](std::size_t i) { return remove_unused_folder(env_, unused[i]); });
}

}  // namespace reprise
