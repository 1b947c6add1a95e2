#include "core/txn/transaction.hpp"

#include <algorithm>
#include <utility>

namespace reprise {
namespace {

Error fenced(ProducerIdentity asker) {
  return fail(ErrorCode::producer_fenced, "producer {} no longer holds the id in epoch {}",
              asker.id, asker.epoch);
}

}  // namespace

std::string_view name_of(TxnPhase phase) {
  switch (phase) {
    case TxnPhase::empty:
      return "Empty";
    case TxnPhase::ongoing:
      return "Ongoing";
    case TxnPhase::prepare_commit:
      return "PrepareCommit";
    case TxnPhase::prepare_abort:
      return "PrepareAbort";
    case TxnPhase::complete_commit:
      return "CompleteCommit";
    case TxnPhase::complete_abort:
      return "CompleteAbort";
  }
  return "Unknown";
}

bool Transaction::is_ending() const {
  return phase == TxnPhase::prepare_commit || phase == TxnPhase::prepare_abort;
}

bool Transaction::commits() const {
  return phase == TxnPhase::prepare_commit || phase == TxnPhase::complete_commit;
}

bool Transaction::needs_fresh_identity() const {
  return !holder().known() || holder().epoch >= last_epoch;
}

Result<void> Transaction::init(ProducerIdentity claimed, std::chrono::milliseconds new_timeout,
                               const TxnOccasion& occasion) {
  const bool is_retry = claimed.known() && claimed == predecessor;
  // An id that has expired has no holder, and goes to whoever asks.
  const bool is_zombie = claimed.known() && producer.known() && claimed != holder() && !is_retry;
  if (is_zombie) return fenced(claimed);

  if (phase == TxnPhase::ongoing) {
    decide(false, true, occasion);
    predecessor = claimed;
    return fail(ErrorCode::concurrent_transactions, "the open transaction is aborted first");
  }
  TRY(check_not_ending());

  if (!is_retry) {
    const ProducerIdentity raised{producer.id, producer.epoch.next()};
    producer = needs_fresh_identity() ? occasion.fresh : raised;
    predecessor = claimed;
  }
  timeout = new_timeout;
  phase = TxnPhase::empty;
  raised_epoch = false;
  started = {};
  updated = occasion.now;
  return {};
}

Result<void> Transaction::enlist(ProducerIdentity asker, std::span<const TopicPartition> more,
                                 Timestamp now) {
  TRY(check_holder(asker));
  TRY(check_not_ending());
  const std::size_t known = partitions.size();
  partitions.insert(more.begin(), more.end());
  if (phase == TxnPhase::ongoing && partitions.size() == known) return {};

  if (phase != TxnPhase::ongoing) started = now;
  phase = TxnPhase::ongoing;
  // The holder has shown that it knows its epoch, so whatever names the old one is stale.
  predecessor = {};
  raised_epoch = false;
  updated = now;
  return {};
}

Result<void> Transaction::verify(ProducerIdentity asker,
                                 std::span<const TopicPartition> wanted) const {
  TRY(check_holder(asker));
  const auto is_enlisted = [&](const TopicPartition& name) { return partitions.contains(name); };
  if (phase == TxnPhase::ongoing && std::ranges::all_of(wanted, is_enlisted)) return {};
  return fail(ErrorCode::transaction_abortable, "the partition is not in an open transaction");
}

Result<void> Transaction::end(ProducerIdentity asker, bool commit, TxnProtocol protocol,
                              const TxnOccasion& occasion) {
  const bool raise_epoch = protocol == TxnProtocol::second;
  // What a retry names is the epoch of the transaction that it ended.
  if (raise_epoch && raised_epoch && asker.known() && asker == predecessor) {
    return agree_with_outcome(commit);
  }
  TRY(check_holder(asker));
  if (phase != TxnPhase::ongoing) {
    if (!raise_epoch) return agree_with_outcome(commit);
    // A producer that cannot tell whether a write has begun a transaction aborts, to be sure.
    TRY(check_not_ending());
    if (commit) return fail(ErrorCode::invalid_txn_state, "there is no transaction to commit");
    started = occasion.now;
  }
  decide(commit, raise_epoch, occasion);
  return {};
}

void Transaction::time_out(const TxnOccasion& occasion) {
  invariant(phase == TxnPhase::ongoing, "only an open transaction times out");
  decide(false, true, occasion);
}

void Transaction::complete(Timestamp now) {
  invariant(is_ending(), "only a decided transaction completes");
  phase = commits() ? TxnPhase::complete_commit : TxnPhase::complete_abort;
  if (successor.known()) producer = std::exchange(successor, {});
  partitions.clear();
  updated = now;
}

Result<void> Transaction::check_holder(ProducerIdentity asker) const {
  if (asker.known() && asker == holder()) return {};
  if (asker.known() && (asker.id == producer.id || asker.id == successor.id)) return fenced(asker);
  return fail(ErrorCode::invalid_producer_id_mapping,
              "the transactional id does not belong to producer {}", asker.id);
}

Result<void> Transaction::check_not_ending() const {
  if (!is_ending()) return {};
  return fail(ErrorCode::concurrent_transactions, "the last transaction is still being ended");
}

Result<void> Transaction::agree_with_outcome(bool commit) const {
  if (phase != TxnPhase::empty && commit == commits()) return {};
  return fail(ErrorCode::invalid_txn_state, "a transaction in state {} cannot be {}",
              name_of(phase), commit ? "committed" : "aborted");
}

void Transaction::decide(bool commit, bool raise_epoch, const TxnOccasion& occasion) {
  if (raise_epoch) {
    if (needs_fresh_identity()) successor = occasion.fresh;
    predecessor = producer;
    producer.epoch = producer.epoch.next();
  }
  phase = commit ? TxnPhase::prepare_commit : TxnPhase::prepare_abort;
  raised_epoch = raise_epoch;
  updated = occasion.now;
  if (partitions.empty()) complete(occasion.now);
}

}  // namespace reprise
