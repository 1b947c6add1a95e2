// A replica's role, which follows the metadata, and its high watermark.
#include "core/replica/replica.hpp"

#include <algorithm>

#include "core/log/retention.hpp"

namespace reprise {

Replica::Replica(const ReplicaHost& host, std::shared_ptr<Log> log, ProducerId inherited_producers)
    : host_(host),
      env_(host.env),
      log_(std::move(log)),
      inherited_producers_(inherited_producers),
      high_watermark_(std::max(log_->committed(), log_->start())) {
  log_->observe([this] { log_->damage() ? settle_role() : advance(); });
}

Replica::~Replica() {
  if (in_service_) log_->observe(nullptr);
}

void Replica::update(const PartitionState& state, const TopicSettings& settings) {
  invariant(state.leader_epoch >= state_.leader_epoch, "a leader epoch never falls");
  const bool is_new_epoch = state.leader_epoch > state_.leader_epoch;
  state_ = state;
  settings_ = settings;
  throttled_as_leader_ = names_replica(settings.throttled_leaders, id().index, host_.self);
  throttled_as_follower_ = names_replica(settings.throttled_followers, id().index, host_.self);
  if (is_new_epoch) begin_epoch();
  configure_log();
  settle_role();
}

void Replica::retire(const Error& reason) {
  in_service_ = reason;
  leader_.reset();
  log_->observe(nullptr);
  observer_ = nullptr;
  changed_.notify();
}

PartitionId Replica::id() const {
  return {log_->identity().topic, log_->identity().name.partition};
}

Offset Replica::start_offset() const {
  return std::max(log_->start(), state_.deleted_below);
}

// During a repair, the log is cut before we hear of it.
Offset Replica::high_watermark() const {
  return std::min(high_watermark_, log_->written());
}

void Replica::begin_epoch() {
  leader_.reset();
  heard_.reset();
  fits_purge_ = {};
  // Records above the watermark may well be committed: a follower hears of that only later.
  if (is_guarded(Safeguard::truncate_to_hw)) return;
  if (source().known() && high_watermark_ < log_->end()) repair_ = cut_at(high_watermark_);
}

void Replica::configure_log() {
  const bool may_cache = is_named_leader() || leader_allows_caching_;
  log_->configure({.segment_bytes = settings_.segment_bytes,
                   .segment_age = settings_.segment_ms,
                   .index_interval = settings_.index_interval_bytes,
                   .caches_writes = settings_.caches_writes() && may_cache});
}

void Replica::settle_role() {
  if (!in_service_) return;
  if (!repair_) repair_ = repair_due();

  if (leader_) {
    leader_->on_state(state_, env_.clock.now());
  } else if (is_named_leader() && !repair_ && log_->readable()) {
    leader_.emplace(env_.safeguards, state_, log_->end(), env_.clock.now());
    env_.probes.witness({Fact::Kind::leads, id(), log_->end(), state_.leader_epoch});
  }
  advance();
  review_isr();
}

void Replica::advance() {
  if (!log_->damage()) damage_is_reported_ = false;
  if (leader_) {
    if (state_.replicas.size() > 1) leader_->on_written(log_->written(), env_.clock.now());
    raise_watermark(leader_->highest_committable(log_->held()));
    raise_watermark(std::min(state_.deleted_below, log_->written()));
  } else if (heard_ && !repair_) {
    raise_watermark(std::min(heard_->high_watermark, log_->held()));
  }

  const Offset start = std::max(state_.deleted_below, heard_ ? heard_->start : Offset{});
  if (start > log_->start() && start <= high_watermark() && !repair_) log_->request_trim(start);
  changed_.notify();
  if (observer_) observer_();
}

void Replica::raise_watermark(Offset offset) {
  if (offset <= high_watermark_ || !log_->readable()) return;
  high_watermark_ = offset;
  log_->note_committed(offset);
  env_.probes.witness({Fact::Kind::committed, id(), offset, state_.leader_epoch});
}

bool Replica::leads(NodeId follower, LeaderEpoch epoch) const {
  if (!leads() || !log_->readable() || !is_among(follower, state_.replicas)) return false;
  return epoch == state_.leader_epoch || !is_guarded(Safeguard::stale_epoch_fetch);
}

LeaderState Replica::leader_state() const {
  return {.high_watermark = high_watermark(),
          .start = start_offset(),
          .caches_writes = settings_.caches_writes(),
          .sparse_below = log_->sparse_below(),
          .purged_below = log_->purged_below(),
          .compacted = compacted()};
}

// Every change makes the sessions look at their positions again, and so brings them back here. Only
// what is new may therefore be announced, or they would never rest.
void Replica::on_follower(const FollowerId& follower, const Holding& holding) {
  if (!leads(follower.node, holding.leader_epoch)) return;
  const bool had_damage_to_report = has_damage_to_report();
  const Offset safe = settings_.caches_writes() ? holding.held : holding.synced;
  leader_->on_follower(follower.node, follower.epoch, safe, env_.clock.now());

  const bool proposes = !is_among(follower.node, state_.isr) && propose_isr();
  if (proposes || may_commit_more() || has_damage_to_report() != had_damage_to_report) advance();
}

void Replica::on_follower_stuck(NodeId follower) {
  if (!leader_) return;
  leader_->on_stuck(follower);
  if (propose_isr() || may_commit_more()) advance();
}

void Replica::review_isr() {
  if (leader_ && (propose_isr() || may_commit_more() || has_damage_to_report())) advance();
}

bool Replica::propose_isr() {
  return leader_->review_isr(high_watermark_, env_.clock.now(), host_.most_lag, host_.is_live);
}

bool Replica::may_commit_more() const {
  return leader_->highest_committable(log_->held()) > high_watermark_;
}

IsrProposal Replica::isr_proposal() const {
  invariant(has_isr_proposal(), "only an open proposal is sent");
  return {id(), state_.leader_epoch, state_.partition_epoch, *leader_->proposal()};
}

// A follower takes its start from the leader, so that its own clock cannot shorten a log that it
// may come to lead.
void Replica::expire(std::chrono::milliseconds producer_lifetime) {
  if (repair_) return;
  log_->expire_producers(producer_lifetime);
  if (!leads() || !settings_.deletes()) return;
  const Retention retention{settings_.retention_ms, settings_.retention_bytes};
  log_->request_trim(
      retention_point(log_->segments(), retention, env_.clock.wall(), high_watermark()));
}

}  // namespace reprise
