#include "core/quorum/quorum.hpp"

#include "core/env/wait.hpp"
#include "core/quorum/copier.hpp"
#include "core/quorum/elector.hpp"
#include "core/quorum/greeter.hpp"
#include "core/quorum/leader_desk.hpp"

namespace reprise {
namespace {

constexpr std::uint64_t metadata_read_bytes = 1024 * 1024;

bool names_no_other_node(const QuorumSettings& settings, NodeId self) {
  const Voter voter{.node = self, .address = settings.address.value_or(Address{})};
  return RollCall{voter, settings.voters, settings.bootstrap_servers}.contacts().empty();
}

Result<CommittedEntries> read_committed(MetadataLog& log, Offset from, Offset limit) {
  // From nothing, the snapshot is the shorter way even if the log still has its beginning.
  if (from < log.snapshot_end() && (from == Offset{0} || from < log.floor())) {
    MetadataSnapshot snapshot = TRY(unseal<MetadataSnapshot>(log.sealed_snapshot()));
    return CommittedEntries{true, std::move(snapshot.entries), snapshot.tip.end};
  }
  CommittedEntries read{.next = from};
  const std::vector<Batch> batches = TRY(log.read(from, limit, metadata_read_bytes));
  for (const Batch& batch : batches) {
    const std::vector<Bytes> entries = TRY(entries_in(batch));
    read.entries.insert(read.entries.end(), entries.begin(), entries.end());
    read.next = batch.header.next_offset();
  }
  return read;
}

// Asks whoever leads until one gives an answer that stands. Each leader gets a connection of its
// own, because a call that times out ends the calls beside it.
template <class Response>
Result<Response> ask_leader(Quorum& quorum, QuorumMember& member, Instant deadline, auto ask) {
  Error why{ErrorCode::request_timed_out, "the quorum has no leader"};
  do {
    const Result<PeerLink> leader = quorum.leader_link(deadline);
    if (leader.code() == ErrorCode::request_timed_out) break;
    if (!leader) return leader.error();
    Result<Response> answer = ask(member.peers().link_to(leader->peer()));
    const ErrorCode code = answer.code();
    if (code != ErrorCode::not_controller && code != ErrorCode::broker_not_available &&
        code != ErrorCode::network_exception && code != ErrorCode::request_timed_out) {
      return answer;
    }
    why.message = answer.error().message;
    sleep_until(member.env(), std::min(deadline, member.now() + member.timing().stagger()));
  } while (member.now() < deadline);
  return why;
}

Result<void> request_change(Quorum& quorum, QuorumMember& member, ChangeVoters change,
                            Instant deadline) {
  const Duration patience = member.settings().request_timeout;
  TRY(ask_leader<Done>(quorum, member, deadline, [&](const PeerLink& leader) {
    // The leader gives up first, so that it can say why.
    const Duration max_wait = std::min(patience, (deadline - member.now()) * 3 / 4);
    change.max_wait_ms = in_milliseconds(max_wait);
    Result<Done> done = leader.call(change, std::min(deadline, member.now() + 2 * patience));
    change.is_repeated |=
        done.code() == ErrorCode::request_timed_out || done.code() == ErrorCode::network_exception;
    return done;
  }));
  return {};
}

}  // namespace

struct Quorum::Parts {
  Parts(const Env& env, DataFolder& folder, Peers& peers, const QuorumSettings& settings,
        QuorumStore store)
      : member(env, folder, peers, settings, std::move(store)) {}

  QuorumMember member;
  LeaderDesk desk{member};
  Elector elector{member};
  Greeter greeter{member};
  Copier copier{member};
  std::optional<PeerLink> leader_link;
};

Result<std::unique_ptr<Quorum>> Quorum::open(const Env& env, DataFolder& folder, Peers& peers,
                                             const QuorumSettings& settings) {
  QuorumStore store{env, folder};
  TRY(store.open(names_no_other_node(settings, peers.self())));
  std::unique_ptr<Quorum> quorum{
      new Quorum{std::make_unique<Parts>(env, folder, peers, settings, std::move(store))}};

  QuorumMember& member = quorum->member();
  const Raft& raft = member.raft();
  const auto elects_itself = [&] {
    const bool founds_alone =
        raft.role() == Raft::Role::candidate && names_no_other_node(settings, peers.self());
    return raft.would_lead() && (raft.is_alone() || founds_alone);
  };
  wait(env, member.changed(), [&] { return member.leads() || !elects_itself(); });
  TRY(member.health());
  return quorum;
}

Quorum::Quorum(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}

Quorum::~Quorum() = default;

QuorumMember& Quorum::member() const {
  return parts_->member;
}

Signal& Quorum::progress() {
  return member().progress();
}

Result<void> Quorum::health() const {
  return member().health();
}

const Uuid& Quorum::cluster_id() const {
  return member().store().cluster().cluster_id;
}

LeaderEpoch Quorum::epoch() const {
  return member().raft().epoch();
}

NodeId Quorum::leader() const {
  return member().raft().reign(member().now()).leader.node;
}

bool Quorum::leads() const {
  return member().leads();
}

bool Quorum::votes() const {
  const Raft& raft = member().raft();
  const Membership& committed = member().metadata().memberships().at(member().readable());
  return raft.takes_part() && committed.voters.contains(key_of(raft.self()));
}

bool Quorum::has_caught_up() const {
  return member().has_caught_up();
}

Offset Quorum::committed() const {
  return member().committed();
}

Offset Quorum::end() const {
  return member().metadata().end();
}

Result<void> Quorum::propose(LeaderEpoch epoch, const std::vector<Bytes>& entries) {
  member().settle();
  if (!leads() || epoch != this->epoch()) {
    return fail(ErrorCode::not_controller, "this node does not lead the quorum in epoch {}", epoch);
  }
  if (entries.empty()) return {};
  MetadataLog& log = member().metadata();
  const Result<void> appended = log.append(epoch, entries);
  member().check(log, appended);
  return appended;
}

// A leader that hands over may have resigned before the writer of its last record wakes.
Result<void> Quorum::wait_until_committed(LeaderEpoch epoch, Offset end) {
  const auto still_leads = [&] { return member().leadership_in(epoch) != nullptr; };
  const bool led = still_leads();
  wait(member().env(), member().changed(), [&] { return !still_leads() || committed() >= end; });
  const bool is_own = still_leads() || member().metadata().log().epochs().at(end - 1) == epoch;
  if (led && is_own && member().readable() >= end) return {};
  return fail(ErrorCode::not_controller, "this node no longer leads the quorum in epoch {}", epoch);
}

Result<CommittedEntries> Quorum::read(Offset from) {
  if (from >= committed()) return CommittedEntries{.next = from};
  QuorumMember& self = member();
  for (;;) {
    wait(self.env(), self.changed(), [&] {
      const bool is_there = self.readable() > from && !self.metadata().is_in_flux();
      return !self.health() || (is_there && !self.is_out_of_order());
    });
    if (self.readable() <= from) return self.health().error();

    const std::shared_ptr<MetadataLog> log = self.store().metadata();
    const Offset floor = log->floor();
    const std::uint64_t cuts = log->cuts();
    Result<CommittedEntries> read = read_committed(*log, from, self.readable());
    if (read) return read;
    self.settle();
    TRY(self.health());
    const bool has_moved = log->floor() != floor || log->cuts() != cuts;
    if (!has_moved && !self.is_out_of_order() && log == self.store().metadata()) return read;
  }
}

bool Quorum::wants_snapshot() const {
  const MetadataLog& log = member().metadata();
  return !member().is_out_of_order() && member().readable() == committed() &&
         committed() > log.snapshot_end() &&
         log.bytes_since_snapshot() >= member().settings().bytes_between_snapshots;
}

Result<void> Quorum::save_snapshot(Offset end, const std::vector<Bytes>& entries) {
  QuorumMember& self = member();
  invariant(end <= committed(), "a snapshot holds only what is committed");
  // Back in an earlier epoch after a power loss, the node could follow a leader that lacks these.
  wait(self.env(), self.changed(),
       [&] { return self.raft().has_saved_vote() || self.is_out_of_order(); });
  if (self.is_out_of_order() || end > self.readable()) return self.health();
  const std::shared_ptr<MetadataLog> log = self.store().metadata();
  self.check(*log, log->save_snapshot(end, entries));
  return self.health();
}

Result<PeerLink> Quorum::leader_link(Instant deadline) {
  QuorumMember& self = member();
  const auto is_hopeless = [&] {
    const bool is_stranger = health().code() == ErrorCode::inconsistent_cluster_id;
    return is_stranger || (!health() && self.raft().is_alone());
  };
  wait_until(self.env(), progress(), deadline, [&] { return leader().known() || is_hopeless(); });
  if (is_hopeless()) return health().error();
  const PeerAddress peer = self.raft().reign(self.now()).leader;
  if (!peer.node.known()) return Error{ErrorCode::request_timed_out, "the quorum has no leader"};

  std::optional<PeerLink>& link = parts_->leader_link;
  if (!link || link->peer() != peer) link = self.peers().link_to(peer);
  return *link;
}

void Quorum::hand_over(Instant deadline) {
  QuorumMember& self = member();
  self.raft().stand_no_more();
  const bool has_successor = self.raft().begin_hand_over(self.now());
  self.settle();
  if (!has_successor) return;
  // The successor may be stopping too.
  const Instant in_vain = self.now() + self.timing().drain() + self.timing().election_timeout;
  wait_until(self.env(), progress(), std::min(deadline, in_vain),
             [&] { return leader().known() && leader() != self.raft().self().node; });
}

Result<QuorumDescription> Quorum::describe(Instant deadline) {
  return ask_leader<QuorumDescription>(*this, member(), deadline, [&](const PeerLink& leader) {
    const Instant soon = member().now() + member().settings().request_timeout;
    return leader.call(AskAboutQuorum{}, std::min(deadline, soon));
  });
}

Result<void> Quorum::add_voter(const Voter& voter, Instant deadline) {
  return request_change(*this, member(), {.voter = voter, .adds = true}, deadline);
}

Result<void> Quorum::remove_voter(NodeId node, const Uuid& directory, Instant deadline) {
  return request_change(*this, member(), {.voter = {node, directory}}, deadline);
}

Result<void> give_up_metadata(const Env& env, const std::string& path, NodeId self,
                              const QuorumSettings& settings, const Error& damage) {
  return QuorumStore::give_up(env, path, self, names_no_other_node(settings, self), damage);
}

Result<void> make_sole_voter(const Env& env, DataFolder& folder) {
  return QuorumStore{env, folder}.seize();
}

}  // namespace reprise
