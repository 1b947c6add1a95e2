// Markers, and what a transaction's writes need.
#include "core/replica/replica_transactions.hpp"

#include <algorithm>

namespace reprise {
namespace {

bool has_open_transaction(const ProducerState* known) {
  return known != nullptr && known->transaction_start.known();
}

Result<void> check_producers_epoch(ProducerEpoch epoch, const ProducerState* known) {
  if (known == nullptr || epoch >= known->epoch) return {};
  return fail(ErrorCode::invalid_producer_epoch, "producer {} has moved on from epoch {} to {}",
              known->id, epoch, known->epoch);
}

Result<void> check_marker_is_timely(const Marker& marker, bool raised_epoch,
                                    const ProducerState* known) {
  TRY(check_producers_epoch(marker.epoch, known));
  if (raised_epoch && has_open_transaction(known) && marker.epoch == known->epoch) {
    return fail(ErrorCode::invalid_producer_epoch,
                "the marker is for the transaction before the one of epoch {}", known->epoch);
  }
  if (!is_deposed(marker.coordinator_epoch, known)) return {};
  return fail(ErrorCode::transaction_coordinator_fenced,
              "the coordinator has moved on from epoch {} to {}", marker.coordinator_epoch,
              known->coordinator_epoch);
}

}  // namespace

bool is_deposed(LeaderEpoch coordinator_epoch, const ProducerState* known) {
  return known != nullptr && coordinator_epoch < known->coordinator_epoch;
}

bool has_marker_since(const Voucher& voucher, const ProducerState* known) {
  return known != nullptr && known->last_marker >= voucher.log_end;
}

Result<void> check_against_transactions(const Env& env, const Replica& leader,
                                        const BatchHeader& header,
                                        const std::optional<Voucher>& voucher) {
  if (!header.is_transactional() && !header.producer_id.known()) return {};
  const ProducerState* known = leader.log()->producers().find(header.producer_id);
  if (!header.is_transactional()) {
    if (!has_open_transaction(known)) return {};
    return fail(ErrorCode::invalid_txn_state, "producer {} writes outside its open transaction",
                header.producer_id);
  }
  if (!header.producer_id.known()) {
    return fail(ErrorCode::invalid_record, "a transactional batch names no producer");
  }
  TRY(check_producers_epoch(header.producer_epoch, known));
  if (!leader.needs_voucher(header.producer_id, header.producer_epoch)) return {};
  if (!env.safeguards.guard_against(Safeguard::hanging_transaction)) return {};

  if (!voucher) {
    return fail(ErrorCode::invalid_txn_state, "producer {} has no open transaction here",
                header.producer_id);
  }
  if (voucher->epoch == leader.leader_epoch() && !has_marker_since(*voucher, known)) return {};
  env.probes.reached("a voucher is void by the time of its write");
  return fail(ErrorCode::concurrent_transactions,
              "a marker or another leader has come since the coordinator was asked");
}

Result<StableRange> Replica::read_committed(Offset from, std::uint64_t max_bytes,
                                            bool first_batch_regardless) const {
  TRY(check_leader());
  if (from < start_offset()) {
    return fail(ErrorCode::offset_out_of_range, "{} starts at offset {}, after {}",
                to_string(log_->identity().name), start_offset(), from);
  }
  const LeaderEpoch epoch = state_.leader_epoch;
  const Offset limit = std::min(log_->last_stable(), high_watermark());
  Result<StableRange> range = log_->read_stable(from, limit, max_bytes, first_batch_regardless);
  if (epoch == state_.leader_epoch) return range;
  return fail(ErrorCode::not_leader_or_follower, "the leader changed during the read");
}

// The first records of an open transaction may have been deleted.
Offset Replica::last_stable_offset() const {
  return std::min(std::max(log_->last_stable(), start_offset()), high_watermark());
}

// The batch of an earlier epoch is refused, whatever the coordinator says.
bool Replica::needs_voucher(ProducerId producer, ProducerEpoch epoch) const {
  const ProducerState* known = log_->producers().find(producer);
  if (known == nullptr || epoch > known->epoch) return true;
  return epoch == known->epoch && !has_open_transaction(known);
}

Voucher Replica::blank_voucher() const {
  // What a follower's log holds now says nothing of the log that it comes to lead.
  return {leads() ? state_.leader_epoch : LeaderEpoch{}, log_->end()};
}

Result<Appended> Replica::append_own(Batch batch, const std::optional<Voucher>& voucher) {
  TRY(check_leader());
  TRY(log_->writable());
  BatchHeader& header = batch.header;
  if (!header.is_control()) TRY(check_against_transactions(env_, *this, header, voucher));
  header.base_offset = log_->end();
  header.leader_epoch = state_.leader_epoch;
  log_->append(batch);
  return Appended{header.base_offset, header.next_offset(), {}, state_.leader_epoch};
}

Result<Appended> Replica::append_marker(const Marker& marker, bool raised_epoch) {
  TRY(check_leader());
  if (!marker.producer.known() || !marker.epoch.known()) {
    return fail(ErrorCode::invalid_record, "a marker lacks a producer or an epoch");
  }
  if (is_guarded(Safeguard::late_marker)) {
    const ProducerState* known = log_->producers().find(marker.producer);
    const Result<void> timely = check_marker_is_timely(marker, raised_epoch, known);
    if (!timely) env_.probes.reached("a late marker is refused");
    TRY(timely);
  }
  if (!has_enough_in_sync()) {
    return fail(ErrorCode::not_enough_replicas, "{} replica(s) are in sync, and {} must be",
                state_.isr.size(), state_.min_isr);
  }
  const Appended appended = TRY(append_own(build_marker(marker, env_.clock.wall())));
  if (marker_observer_) marker_observer_(marker, appended.base_offset);
  return appended;
}

}  // namespace reprise
