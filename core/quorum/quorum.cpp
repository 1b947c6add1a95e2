#include "core/quorum/quorum.hpp"

#include <algorithm>

#include "core/env/wait.hpp"

namespace reprise {
namespace {

// The quorum's own records carry this key. Its users' entries have none.
constexpr std::string_view membership_key = "membership";

constexpr std::uint64_t metadata_read_bytes = 1024 * 1024;

struct StoredVote {
  static constexpr Format format{"RPQV", 1};
  static constexpr std::string_view file_name = "vote";

  Vote vote;

  void fields(auto& f) {
    f(vote.epoch);
    f(vote.candidate);
  }
};

Result<std::shared_ptr<Log>> open_metadata_log(DataFolder& folder) {
  if (!folder.find(Quorum::log_topic, 0)) {
    // An empty metadata log would make every partition here a stray, to be deleted.
    if (!folder.topics().empty()) {
      return fail(ErrorCode::kafka_storage_error,
                  "{} holds partitions but no usable {}-0; restore that folder from a copy",
                  folder.path(), Quorum::log_name);
    }
    TRY(folder.create(Quorum::log_topic, std::string{Quorum::log_name}, std::array{0}));
  }
  std::shared_ptr<Log> log = folder.find(Quorum::log_topic, 0);
  TRY(log->writable());
  return log;
}

Result<Membership> latest_membership(Log& log) {
  const std::vector<Batch> batches =
      TRY(log.read_batches(log.epochs().latest().offset, log.end(), 0));
  const std::vector<Record> records = TRY(read_records(batches.front()));
  Result<Membership> membership = unseal<Membership>(records.front().value.value_or(Bytes{}));
  if (membership) return membership;
  return fail(membership.code(), "the list of voters in {} {}", log.folder(),
              membership.error().message);
}

Result<Vote> remembered_vote(const Env& env, const Log& log) {
  const std::string path = path_in(log.folder(), StoredVote::file_name);
  const Vote vote = TRY(read_sealed_file<StoredVote>(env, path)).value_or(StoredVote{}).vote;
  const LeaderEpoch in_log = log.epochs().latest().epoch;
  return vote.epoch >= in_log ? vote : Vote{.epoch = in_log};
}

std::vector<NodeId> nodes_of(const Membership& membership) {
  std::vector<NodeId> nodes;
  nodes.reserve(membership.voters.size());
  for (const Voter& voter : membership.voters) nodes.push_back(voter.node);
  return nodes;
}

}  // namespace

Result<std::unique_ptr<Quorum>> Quorum::open(const Env& env, DataFolder& folder) {
  const Voter self{folder.identity().node, folder.identity().directory};
  const std::shared_ptr<Log> log = TRY(open_metadata_log(folder));
  Membership membership{.cluster_id = env.random.uuid(), .voters = {self}};
  if (log->end() > Offset{0}) membership = TRY(latest_membership(*log));
  if (membership.voters != std::vector{self}) {
    return fail(ErrorCode::kafka_storage_error,
                "{} was written by another node, or in another data folder", log->folder());
  }

  const Vote vote = TRY(remembered_vote(env, *log));
  std::unique_ptr<Quorum> quorum{new Quorum{env, self, log, std::move(membership), vote}};
  TRY(quorum->get_elected());
  return quorum;
}

Quorum::Quorum(const Env& env, Voter self, std::shared_ptr<Log> log, Membership membership,
               Vote vote)
    : env_(env),
      self_(self),
      log_(std::move(log)),
      membership_(std::move(membership)),
      raft_(self.node, nodes_of(membership_), vote),
      tasks_(env) {}

Result<void> Quorum::get_elected() {
  const Vote vote = raft_.campaign();
  TRY(replace_file(env_, log_->folder(), StoredVote::file_name, seal(StoredVote{vote})));
  raft_.on_vote_granted(self_.node, vote.epoch, log_->end());
  invariant(raft_.leads(), "a lone voter is its own majority");

  TRY(log_->writable());
  append(std::array{Record{.timestamp = env_.clock.wall(),
                           .key = Bytes::copy_of(membership_key),
                           .value = join(seal(membership_))}});
  tasks_.spawn([this] { report_own_progress(); });
  wait(env_, progress_, [&] { return raft_.is_established() || !log_->writable(); });
  return log_->writable();
}

void Quorum::report_own_progress() {
  const bool counts_only_synced = env_.safeguards.guard_against(Safeguard::raft_reply_before_sync);
  const Watch watch{log_->progress(), env_.tasks.current()};
  for (;;) {
    raft_.on_synced(self_.node, counts_only_synced ? log_->synced() : log_->written());
    progress_.notify();
    env_.tasks.park();
  }
}

Result<void> Quorum::propose(const std::vector<Bytes>& entries) {
  TRY(log_->writable());
  invariant(raft_.is_established(), "only an established leader proposes");
  std::vector<Record> records;
  records.reserve(entries.size());
  for (const Bytes& entry : entries) {
    records.push_back({.timestamp = env_.clock.wall(), .value = entry});
  }
  if (!records.empty()) append(records);
  return {};
}

void Quorum::append(std::span<const Record> records) {
  Batch batch = build_batch(records);
  batch.header.base_offset = log_->end();
  batch.header.leader_epoch = raft_.epoch();
  log_->append(batch);
}

Result<void> Quorum::wait_until_committed(Offset end) {
  wait(env_, progress_, [&] { return committed() >= end || !log_->writable(); });
  return committed() >= end ? Result<void>{} : log_->writable();
}

Result<CommittedEntries> Quorum::read(Offset from) {
  CommittedEntries read{.next = from};
  const std::vector<Batch> batches =
      TRY(log_->read_batches(from, committed(), metadata_read_bytes));
  for (const Batch& batch : batches) {
    const std::vector<Record> records = TRY(read_records(batch));
    for (const Record& record : records) {
      if (!record.key && record.value) read.entries.push_back(*record.value);
    }
    read.next = batch.header.next_offset();
  }
  return read;
}

}  // namespace reprise
