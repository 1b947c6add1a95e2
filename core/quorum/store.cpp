#include "core/quorum/store.hpp"

#include "core/env/wait.hpp"
#include "core/quorum/quorum.hpp"

namespace reprise {
namespace {

struct StoredVote {
  static constexpr Format format{"RPQV", 1};
  static constexpr std::string_view file_name = "vote";

  VoterKey voter;
  Vote vote;

  void fields(auto& f) {
    f(voter);
    f(vote);
  }
};

constexpr std::string_view cluster_file_name = "cluster";

// The lost voters may have gone through epochs that the survivor never heard of, and left records
// of them on brokers. No epoch may be used twice.
constexpr std::int32_t epochs_skipped_by_recovery = 10'000;

std::string log_folder_in(const std::string& data_folder) {
  return path_in(data_folder, to_string(TopicPartition{std::string{Quorum::log_name}, 0}));
}

// A node that has not yet stored its cluster's voters goes by its settings.
bool has_nobody_to_ask(const Membership& cluster, NodeId self, bool knows_no_others) {
  return cluster.cluster_id.known() ? cluster.voters.is_only(self) : knows_no_others;
}

// Any other trouble is left for whoever needs the file.
template <class Sealed>
Result<void> check_version(const Env& env, const std::string& path) {
  const Result<std::optional<Sealed>> read = read_sealed_file<Sealed>(env, path);
  return read.code() == ErrorCode::unsupported_version ? read.error() : Result<void>{};
}

}  // namespace

Result<void> check_quorum_versions(const Env& env, const std::string& path) {
  const std::string folder = log_folder_in(path);
  TRY(check_version<Membership>(env, path_in(path, cluster_file_name)));
  TRY(check_version<StoredVote>(env, path_in(folder, StoredVote::file_name)));
  return check_version<MetadataSnapshot>(env, path_in(folder, MetadataSnapshot::file_name));
}

Result<void> QuorumStore::give_up(const Env& env, const std::string& path, NodeId self,
                                  bool knows_no_others, const Error& damage) {
  const auto stored = read_sealed_file<Membership>(env, path_in(path, cluster_file_name));
  if (stored.code() != ErrorCode::corrupt_message) TRY(stored);
  if (has_nobody_to_ask(stored && *stored ? **stored : Membership{}, self, knows_no_others)) {
    return fail(ErrorCode::corrupt_message,
                "{}, and this node knows of no other voter that could repair it. Move that file "
                "away, and the next start reads every segment instead",
                damage.message);
  }
  env.log.warning("{}; reading every segment, and fetching the metadata again", damage.message);
  const std::string folder = log_folder_in(path);
  if (!TRY(await(env, env.disk.exists(folder)))) return {};
  TRY(await(env, env.disk.remove(path_in(folder, StoredVote::file_name))));
  return await(env, env.disk.sync_directory(folder));
}

Result<void> QuorumStore::open(bool knows_no_others) {
  TRY(load_cluster());
  const std::shared_ptr<Log> log = folder_.find(Quorum::log_topic, 0);
  const bool has_folder = TRY(await(env_, env_.disk.exists(log_folder())));
  // A process that crashed may have left a vote whose name a power loss could still undo.
  if (has_folder) TRY(await(env_, env_.disk.sync_directory(log_folder())));

  Result<void> loaded = load_vote();
  if (loaded) loaded = load_log();
  if (loaded) return check_cluster();
  if (loaded.code() != ErrorCode::corrupt_message) return loaded;

  const bool held_records = log ? log->end() > Offset{0} || log->damage() : has_folder;
  if (held_records || has_belonged()) {
    if (has_nobody_to_ask(cluster_, folder_.identity().node, knows_no_others)) {
      return beyond_repair(loaded.error());
    }
    env_.probes.reached("a node starts with its metadata lost or damaged");
    env_.log.warning("{}; fetching the metadata again from the quorum", loaded.error().message);
  }
  return discard(vote_);
}

Error QuorumStore::beyond_repair(const Error& damage) const {
  return fail(ErrorCode::corrupt_message,
              "{}, and this node is the only voter, so no other can repair it. Restore {} from a "
              "copy, or recover the quorum from a node that has its metadata: see docs/quorum.md",
              damage.message, folder_.path());
}

Result<void> QuorumStore::load_cluster() {
  const auto stored =
      read_sealed_file<Membership>(env_, path_in(folder_.path(), cluster_file_name));
  if (stored.code() == ErrorCode::corrupt_message) {
    env_.log.warning("{}; it will be written again", stored.error().message);
    has_cluster_file_ = true;
    return {};
  }
  const std::optional<Membership> cluster = TRY(stored);
  has_cluster_file_ = cluster.has_value();
  cluster_ = cluster.value_or(Membership{});
  return {};
}

Result<void> QuorumStore::load_vote() {
  const std::string path = path_in(log_folder(), StoredVote::file_name);
  const std::optional<StoredVote> stored = TRY(read_sealed_file<StoredVote>(env_, path));
  if (!stored) return fail(ErrorCode::corrupt_message, "{} is missing", path);
  if (stored->voter.node != folder_.identity().node) {
    return fail(ErrorCode::corrupt_message, "{} was written by node {}", path, stored->voter.node);
  }
  directory_ = stored->voter.directory;
  vote_ = stored->vote;
  return {};
}

Result<void> QuorumStore::load_log() {
  const std::shared_ptr<Log> log = folder_.find(Quorum::log_topic, 0);
  if (!log) return fail(ErrorCode::corrupt_message, "{} holds no usable log", log_folder());
  metadata_ = TRY(MetadataLog::load(env_, log));
  log->settle_doubt();  // The directory id says all that there is to say of an earlier log.

  const LeaderEpoch in_log = metadata_->tip().epoch;
  if (in_log > vote_.epoch) vote_ = {.epoch = in_log};
  return {};
}

Result<void> QuorumStore::check_cluster() {
  const Membership& in_log = metadata_->memberships().latest();
  if (!in_log.cluster_id.known()) return {};
  if (!cluster_.cluster_id.known()) return has_belonged() ? save_cluster(in_log) : Result<void>{};
  if (in_log.cluster_id == cluster_.cluster_id) return {};
  return fail(ErrorCode::inconsistent_cluster_id,
              "{} belongs to cluster {}, and {} to cluster {}; move the latter away",
              folder_.path(), to_string(cluster_.cluster_id), log_folder(),
              to_string(in_log.cluster_id));
}

bool QuorumStore::has_belonged() const {
  const auto& topics = folder_.topics();
  return has_cluster_file_ || topics.size() > topics.count(Quorum::log_topic) ||
         (metadata_ && metadata_->snapshot_end() > Offset{0});
}

Result<void> QuorumStore::save_vote(Vote vote) {
  const StoredVote stored{{folder_.identity().node, directory_}, vote};
  TRY(replace_file(env_, log_folder(), StoredVote::file_name, seal(stored)));
  vote_ = vote;
  return {};
}

Result<void> QuorumStore::save_cluster(Membership committed) {
  TRY(replace_file(env_, folder_.path(), cluster_file_name, seal(committed)));
  cluster_ = std::move(committed);
  has_cluster_file_ = true;
  return {};
}

// The old folder goes in one rename, and the new one counts as lost until it holds a vote.
Result<void> QuorumStore::discard(Vote latest) {
  if (metadata_) {
    metadata_->log().close({ErrorCode::kafka_storage_error, "the metadata log is discarded"});
    metadata_->wait_until_idle();
  }
  if (folder_.find(Quorum::log_topic, 0)) {
    TRY(folder_.remove(std::array{PartitionId{Quorum::log_topic, 0}}));
  }
  const bool is_in_the_way = TRY(await(env_, env_.disk.exists(log_folder())));
  if (is_in_the_way) TRY(remove_unused_folder(env_, log_folder()));
  const WantedLog wanted{Quorum::log_topic, {std::string{Quorum::log_name}, 0}};
  TRY(folder_.create(std::array{wanted}));

  if (!directory_.known() || env_.safeguards.guard_against(Safeguard::rot_as_torn_tail)) {
    directory_ = env_.random.uuid();
    latest.candidate = {};
  }
  TRY(save_vote(latest));
  return load_log();
}

Result<void> QuorumStore::seize() {
  TRY(load_cluster());
  const Result<void> voted = load_vote();
  if (voted.code() != ErrorCode::corrupt_message) TRY(voted);
  TRY(load_log());
  TRY(check_cluster());
  const Membership old = metadata_->memberships().latest();
  if (!old.cluster_id.known()) {
    return fail(ErrorCode::invalid_request,
                "{} is empty; recover from a node that has the metadata", log_folder());
  }

  if (!voted) directory_ = env_.random.uuid();
  Voter self{folder_.identity().node, directory_};
  if (const Voter* seat = old.voters.seat_of(self.node)) self.address = seat->address;
  const Membership alone{old.cluster_id, VoterSet{{self}}};
  TRY(save_vote({{vote_.epoch.value + epochs_skipped_by_recovery}, key_of(self)}));
  TRY(metadata_->append(vote_.epoch, alone));
  TRY(folder_.checkpoint_everything());
  return save_cluster(alone);
}

std::string QuorumStore::log_folder() const {
  return log_folder_in(folder_.path());
}

}  // namespace reprise
