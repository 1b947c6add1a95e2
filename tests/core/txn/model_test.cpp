// Requests of the second protocol from every identity that there has ever been, in any order, among
// timeouts and failovers. Beside them stands a list of what became of each transaction.
#include <map>

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "core/txn/txn_records.hpp"

namespace reprise {
namespace {

class TxnStory {
 public:
  void take_step(std::uint64_t step) {
    const auto draw = [&](std::uint64_t count) {
      return std::exchange(step, step / count) % count;
    };
    const std::uint64_t kind = draw(10);
    // Mostly the holder, else one of the few before it.
    const std::size_t age = draw(2) == 0 ? 0 : draw(4);
    const ProducerIdentity asker = holders_[holders_.size() - 1 - age % holders_.size()];
    const Transaction before = state_;
    now_ = now_.next();

    if (kind == 0) init(draw(2) == 0 ? asker : ProducerIdentity{});
    if (kind >= 1 && kind <= 3) enlist(asker, static_cast<std::int32_t>(draw(3)));
    if (kind >= 4 && kind <= 6) end(asker, draw(3) != 0);
    if (kind == 7 && state_.phase == TxnPhase::ongoing) state_.time_out(occasion());
    if (kind >= 8 && state_.is_ending()) state_.complete(now_);

    note_decision(before);
    note_holder();
    const bool survives_failover = read_txn_record(txn_record("t", state_))->transaction == state_;
    RC_ASSERT(survives_failover);
  }

 private:
  using Key = std::pair<ProducerId, ProducerEpoch>;
  static Key key_of(ProducerIdentity identity) { return {identity.id, identity.epoch}; }

  // Epochs run out every few transactions.
  TxnOccasion occasion() {
    if (!state_.needs_fresh_identity()) return {now_};
    next_id_ = next_id_.next();
    return {now_, {next_id_, {Transaction::last_epoch.value - 3}}};
  }

  void init(ProducerIdentity claimed) {
    const Transaction before = state_;
    const Result<void> done = state_.init(claimed, std::chrono::minutes{1}, occasion());
    const bool is_unchanged = state_ == before;
    if (done.code() == ErrorCode::producer_fenced) RC_ASSERT(is_unchanged);
    if (!done) return;
    RC_ASSERT(!is_fenced(claimed));
    if (!claimed.known()) fenced_below_ = key_of(state_.holder());
  }

  void enlist(ProducerIdentity asker, std::int32_t index) {
    const TopicPartition partition{"orders", index};
    const Transaction before = state_;
    const bool is_enlisted = state_.enlist(asker, {&partition, 1}, now_).ok();
    const bool is_unchanged = state_ == before;
    RC_ASSERT(is_enlisted || is_unchanged);
    if (!is_enlisted) return;
    RC_ASSERT(!is_fenced(asker) && !committed_.contains(key_of(asker)));
    RC_ASSERT(state_.verify(asker, {&partition, 1}).ok());
    written_[key_of(asker)].insert(partition);
  }

  void end(ProducerIdentity asker, bool commit) {
    const Transaction before = state_;
    const bool is_ended = state_.end(asker, commit, TxnProtocol::second, occasion()).ok();
    const bool is_unchanged = state_ == before;
    RC_ASSERT(is_ended || is_unchanged);
    if (!is_ended) return;
    RC_ASSERT(!is_fenced(asker));
    // An abort of nothing ends its epoch like any other.
    if (!is_unchanged && before.phase != TxnPhase::ongoing) committed_[key_of(asker)] = false;
    if (is_unchanged) RC_ASSERT(committed_.at(key_of(asker)) == commit);
    if (!is_unchanged) RC_ASSERT(asker == before.holder() && state_.commits() == commit);
  }

  // An open transaction ends only by a decision, whose markers reach all that it has written.
  void note_decision(const Transaction& before) {
    if (before.is_ending()) RC_ASSERT(state_.commits() == before.commits());
    if (before.phase != TxnPhase::ongoing || state_.phase == TxnPhase::ongoing) return;
    RC_ASSERT(state_.is_ending() && state_.raised_epoch);
    RC_ASSERT(state_.producer.id == before.producer.id);
    RC_ASSERT(state_.producer.epoch > before.producer.epoch);
    const bool reaches_all = state_.partitions == written_.at(key_of(before.producer));
    RC_ASSERT(reaches_all);
    RC_ASSERT(committed_.emplace(key_of(before.producer), state_.commits()).second);
  }

  void note_holder() {
    const ProducerIdentity holder = state_.holder();
    if (holder == holders_.back()) return;
    const bool is_new = key_of(holder) > key_of(holders_.back());
    RC_ASSERT(is_new && holder.epoch <= Transaction::last_epoch);
    holders_.push_back(holder);
  }

  bool is_fenced(ProducerIdentity asker) const {
    return asker.known() && key_of(asker) < fenced_below_;
  }

  Transaction state_;
  Timestamp now_{0};
  ProducerId next_id_{0};
  std::vector<ProducerIdentity> holders_{{}};
  Key fenced_below_;
  std::map<Key, std::set<TopicPartition>> written_;
  std::map<Key, bool> committed_;
};

RC_GTEST_PROP(TransactionModel, GivesEachEpochOneOutcomeAndNeverTellsAnother, ()) {
  const auto any_step = rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<std::uint64_t>());
  TxnStory story;
  for (const std::uint64_t step :
       *rc::gen::scale(4, rc::gen::container<std::vector<std::uint64_t>>(any_step))) {
    story.take_step(step);
  }
}

}  // namespace
}  // namespace reprise
