#include "core/quorum/member.hpp"

#include <algorithm>

#include "core/env/wait.hpp"

namespace reprise {
namespace {

constexpr PartitionId metadata_partition{Quorum::log_topic, 0};

constexpr std::string_view history_lost = "the quorum's leader lacks metadata that was committed";

// Where the list of voters names this node, that is how the others reach it.
Voter own_identity(NodeId node, const Uuid& directory, const QuorumSettings& settings) {
  const auto listed = std::ranges::find(settings.voters, node, &PeerAddress::node);
  if (listed != settings.voters.end()) return {node, directory, listed->address};
  return {node, directory, settings.address.value_or(Address{})};
}

}  // namespace

QuorumMember::QuorumMember(const Env& env, DataFolder& folder, Peers& peers,
                           QuorumSettings settings, QuorumStore store)
    : env_(env),
      folder_(folder),
      peers_(peers),
      settings_(std::move(settings)),
      timing_{settings_.election_timeout, settings_.fetch_timeout},
      store_(std::move(store)),
      raft_(own_identity(peers.self(), store_.directory(), settings_), store_.vote(), timing_,
            env.safeguards, env.random),
      known_committed_(metadata().snapshot_end()),
      readable_(known_committed_),
      committed_(known_committed_),
      tasks_(env) {
  if (!settings_.is_controller) raft_.abstain(now());
  if (store_.cluster().cluster_id.known()) peers_.join_cluster(store_.cluster().cluster_id);
  settle();
  tasks_.spawn([this] { watch_log(); });
  tasks_.spawn([this] { keep_store(); });
}

void QuorumMember::settle() {
  look_at_disk();
  if (raft_.leadership() != nullptr && metadata().tip().epoch < raft_.epoch()) open_epoch();
  const MetadataLog& log = metadata();
  // While the log is in flux, the Raft votes by the tip from before, which covers every promise.
  const OwnLog own{log.is_in_flux() ? outlook_.tip : log.tip(), synced(), log.is_in_flux(),
                   is_blank()};
  raft_.on_log(own, log.memberships().latest().voters, now());
  advance_commit();
  publish();
}

void QuorumMember::look_at_disk() {
  if (!health_) return;
  const Log& log = metadata().log();
  if (const Result<void> disk = folder_.health(); !disk) return fail_for_good(disk.error());
  if (damage_) return;
  metadata().trim_damage();
  if (const std::optional<Error> damage = metadata().damage()) return report_damage(*damage);
  if (const Result<void> writable = log.writable(); !writable) fail_for_good(writable.error());
}

void QuorumMember::fail_for_good(const Error& reason) {
  if (!health_) return;
  health_ = reason;
  raft_.abstain(now());
}

void QuorumMember::report_damage(const Error& damage) {
  if (is_out_of_order()) return;
  if (raft_.is_alone()) return fail_for_good(store_.beyond_repair(damage));
  env_.probes.reached("a running node finds its metadata damaged");
  env_.log.warning("{}; fetching the metadata again from the quorum", damage.message);
  damage_ = damage;
  raft_.abstain(now());
}

void QuorumMember::disown_history() {
  is_disowned_ = true;
  report_damage({ErrorCode::corrupt_message, std::string{history_lost}});
  settle();
}

void QuorumMember::check(const MetadataLog& log, const Result<void>& outcome) {
  look_at_disk();
  if (!outcome && !damage_ && &log == &metadata()) fail_for_good(outcome.error());
  settle();
}

void QuorumMember::open_epoch() {
  Membership membership{metadata().memberships().latest().cluster_id, raft_.voters()};
  if (!membership.cluster_id.known()) membership.cluster_id = env_.random.uuid();
  if (!raft_.self().address.host.empty()) membership.voters = membership.voters.with(raft_.self());
  env_.probes.witness({Fact::Kind::leads, metadata_partition, metadata().end(), raft_.epoch()});
  const Result<void> appended = metadata().append(raft_.epoch(), membership);
  if (!appended) fail_for_good(appended.error());
}

void QuorumMember::on_leader_committed(Offset committed, bool is_established) {
  known_committed_ = std::max(known_committed_, std::min(committed, metadata().end()));
  if (is_established && !caught_up_at_.known()) caught_up_at_ = committed;
}

// Nobody acts on the metadata before the data folder says whose it is.
void QuorumMember::advance_commit() {
  if (const Leadership* leadership = raft_.leadership()) {
    on_leader_committed(leadership->committed(), leadership->is_established());
  }
  if (!store_.cluster().cluster_id.known() || is_out_of_order()) return;
  if (known_committed_ > readable_) {
    readable_ = known_committed_;
    committed_ = std::max(committed_, readable_);
    if (readable_ > metadata().log().floor()) {
      env_.probes.witness({Fact::Kind::committed, metadata_partition, readable_, raft_.epoch()});
    }
  }
  if (caught_up_at_.known() && readable_ >= caught_up_at_) has_caught_up_ = true;
}

void QuorumMember::publish() {
  const MetadataLog& log = metadata();
  const Outlook outlook{.reign = raft_.reign(now()),
                        .leads = leads(),
                        .is_healthy = health_.ok(),
                        .has_caught_up = has_caught_up_,
                        .readable = readable_,
                        .tip = log.is_in_flux() ? outlook_.tip : log.tip()};
  const Inlook inlook{.presumed_leader = raft_.presumed_leader(),
                      .role = raft_.role(),
                      .vote = raft_.vote(),
                      .has_saved_vote = raft_.has_saved_vote(),
                      .is_out_of_order = is_out_of_order(),
                      .is_in_flux = log.is_in_flux(),
                      .synced = synced(),
                      .known_committed = known_committed_};
  if (outlook.reign != outlook_.reign) report_leader(outlook.reign);
  if (outlook != outlook_) progress_.notify();
  if (outlook != outlook_ || inlook != inlook_) changed_.notify();
  outlook_ = outlook;
  inlook_ = inlook;

  const Instant deadline = raft_.deadline();
  if (deadline < std::exchange(deadline_, deadline)) hurried_.notify();
}

void QuorumMember::report_leader(const Reign& reign) const {
  if (raft_.is_alone()) return;
  const NodeId before = outlook_.reign.leader.node;
  if (reign.leader.node.known()) {
    env_.log.info("node {} leads the quorum in epoch {}", reign.leader.node, reign.epoch);
  } else if (before == raft_.self().node) {
    env_.log.info("this node no longer leads the quorum");
  } else if (before.known()) {
    env_.log.info("lost the quorum's leader, node {}", before);
  }
}

bool QuorumMember::is_blank() const {
  return !store_.has_belonged() && !is_out_of_order();
}

Offset QuorumMember::synced() const {
  const bool is_careful = env_.safeguards.guard_against(Safeguard::raft_reply_before_sync);
  return is_careful ? metadata().log().synced() : metadata().end();
}

Leadership* QuorumMember::leadership_in(LeaderEpoch epoch) {
  return epoch == raft_.epoch() ? raft_.leadership() : nullptr;
}

bool QuorumMember::leads() const {
  const Leadership* leadership = raft_.leadership();
  return leadership != nullptr && readable_ > leadership->start() && !raft_.is_handing_over();
}

void QuorumMember::note_address(const Voter& who) {
  if (!who.address.host.empty()) addresses_[who.node] = who.address;
}

PeerAddress QuorumMember::address_of(NodeId node) const {
  if (const auto told = addresses_.find(node); told != addresses_.end()) {
    return {node, told->second};
  }
  const Voter* seat = raft_.voters().seat_of(node);
  return {node, seat != nullptr ? seat->address : Address{}};
}

PeerLink QuorumMember::link_to(const PeerAddress& peer) {
  const std::pair key{peer.node, peer.address};
  if (!links_.contains(key)) links_.emplace(key, peers_.link_to(peer));
  return links_.at(key);
}

void QuorumMember::watch_log() {
  Task& task = env_.tasks.current();
  const Watch disk{folder_.failure(), task};
  const Watch replaced{log_replaced_, task};
  for (;;) {
    const Watch log{metadata().log().progress(), task};
    settle();
    // Only a log's first damage is signalled.
    std::optional<Alarm> next_look;
    if (metadata().log().damage() && !is_out_of_order()) {
      next_look.emplace(env_, now() + timing_.poll());
    }
    env_.tasks.park();
  }
}

// The only task that writes the vote, so that an old vote never lands in a new log's folder.
void QuorumMember::keep_store() {
  while (health_) {
    wait(env_, changed_,
         [&] { return is_out_of_order() || !raft_.has_saved_vote() || is_cluster_file_behind(); });
    if (!health_) return;
    const Result<void> saved = save_what_is_due();
    if (!saved) fail_for_good({ErrorCode::kafka_storage_error, saved.error().message});
    settle();
  }
}

bool QuorumMember::is_cluster_file_behind() const {
  const Membership& committed = metadata().memberships().at(known_committed_);
  // A log that is fetched from its beginning passes through voters that are long gone.
  const bool is_current = known_committed_ >= caught_up_at_ && caught_up_at_.known();
  return committed.cluster_id.known() && committed != store_.cluster() &&
         (is_current || !store_.cluster().cluster_id.known());
}

Result<void> QuorumMember::save_what_is_due() {
  if (damage_) {
    TRY(store_.discard(raft_.vote()));
    raft_.start_over(store_.directory(), store_.vote());
    if (!settings_.is_controller || !health_) raft_.abstain(now());
    damage_.reset();
    known_committed_ = readable_ = Offset{0};
    caught_up_at_ = {};
    log_replaced_.notify();
    if (is_disowned_) return Error{ErrorCode::kafka_storage_error, std::string{history_lost}};
  } else if (!raft_.has_saved_vote()) {
    TRY(store_.save_vote(raft_.vote()));
    raft_.on_vote_saved(store_.vote(), now());
  } else {
    TRY(store_.save_cluster(metadata().memberships().at(known_committed_)));
    peers_.join_cluster(store_.cluster().cluster_id);
    if (!raft_.is_alone()) {
      env_.log.info("the voters of cluster {} are {}", to_string(store_.cluster().cluster_id),
                    to_string(store_.cluster().voters));
    }
  }
  return {};
}

}  // namespace reprise
