#include "core/txn/txn_shard.hpp"

#include <algorithm>
#include <utility>

#include "core/base/text.hpp"
#include "core/env/wait.hpp"
#include "core/txn/txn_records.hpp"

namespace reprise {
namespace {

// Markers take milliseconds, and a client that is told to come back sleeps for longer than that.
constexpr std::chrono::milliseconds patience_for_markers{1000};
constexpr std::size_t ids_between_pauses = 256;

// Another broker's clock gave `since`. However wrong it was, no more than the whole span is left.
std::chrono::milliseconds left_of(std::chrono::milliseconds span, Timestamp since, Timestamp now) {
  const std::chrono::milliseconds passed{now.value - since.value};
  return span - std::clamp(passed, std::chrono::milliseconds{0}, span);
}

// Roughly what it takes in memory.
std::size_t weight_of(const std::string& id, const Transaction& transaction) {
  constexpr std::size_t of_an_entry = 300;
  constexpr std::size_t of_a_partition = 128;
  return of_an_entry + 2 * id.size() + of_a_partition * transaction.partitions.size();
}

}  // namespace

TxnShard::TxnShard(const CoordinatorHost& host, const TxnSettings& settings, MarkerCourier& courier,
                   Allotment& allotment, std::shared_ptr<Ledger> ledger)
    : host_(host),
      env_(host.env),
      settings_(settings),
      courier_(courier),
      allotment_(allotment),
      ledger_(std::move(ledger)),
      blank_{} {}

Result<void> TxnShard::replay(const BatchHeader& /*header*/, const Record& record) {
  TxnRecord read = TRY(read_txn_record(record));
  if (!read.transaction) {
    entries_.erase(read.transactional_id);
    unfinished_.erase(read.transactional_id);
    return {};
  }
  Entry& entry = remember(read.transactional_id, std::move(*read.transaction));
  const Transaction& transaction = entry.transaction;
  const Timestamp now = env_.clock.wall();
  entry.due = env_.clock.after(transaction.phase == TxnPhase::ongoing
                                   ? left_of(transaction.timeout, transaction.started, now)
                                   : left_of(settings_.id_lifetime, transaction.updated, now));
  return {};
}

void TxnShard::on_loaded() {
  is_loaded_ = true;
  if (!env_.safeguards.guard_against(Safeguard::prepared_txn_forgotten)) return;
  for (const std::string& id : unfinished_) {
    if (!entries_.at(id).transaction.is_ending()) continue;
    env_.probes.reached("a new coordinator sends a transaction's markers");
    decided_.push_back(id);
  }
}

void TxnShard::run() {
  Scope timers{env_};
  timers.spawn([this] { keep_time(); });

  const bool is_guarded = env_.safeguards.guard_against(Safeguard::prepared_txn_forgotten);
  const auto may_send = [&] {
    if (decided_.empty() || !ledger_->is_held()) return false;
    return ledger_->is_committed_below(entries_.at(decided_.front()).recorded_below) || !is_guarded;
  };
  for (;;) {
    wait(env_, ledger_->changed(), may_send);
    send_markers(decided_.front());
    decided_.pop_front();
  }
}

void TxnShard::on_closed() {
  for (const std::string& id : unfinished_) entries_.at(id).errand.reset();
}

Result<ProducerIdentity> TxnShard::init(const TxnProducer& claimed,
                                        std::chrono::milliseconds timeout) {
  return serve(claimed.transactional_id, {.fresh_identity = true},
               [&](Transaction& transaction, const TxnOccasion& occasion) {
                 return transaction.init(claimed.identity(), timeout, occasion);
               });
}

Result<void> TxnShard::enlist(const TxnProducer& producer,
                              std::span<const TopicPartition> partitions) {
  const auto rule = [&](Transaction& transaction, const TxnOccasion& occasion) {
    return transaction.enlist(producer.identity(), partitions, occasion.now);
  };
  TRY(serve(producer.transactional_id, {}, rule));
  return {};
}

Result<std::set<TopicPartition>> TxnShard::enlisted(const TxnProducer& producer) {
  std::set<TopicPartition> partitions;
  const auto rule = [&](const Transaction& transaction, const TxnOccasion& /*occasion*/) {
    if (transaction.phase == TxnPhase::ongoing) partitions = transaction.partitions;
    return transaction.check_holder(producer.identity());
  };
  TRY(serve(producer.transactional_id, {}, rule));
  return partitions;
}

// A deposed coordinator may vouch for a transaction that its successor has ended. The leader who
// asks can tell that from the epoch, which saves a write for every partition of every transaction.
Result<VouchResponse> TxnShard::vouch(const TxnProducer& producer,
                                      std::span<const TopicPartition> partitions,
                                      TxnProtocol protocol) {
  const auto rule = [&](Transaction& transaction, const TxnOccasion& occasion) {
    if (protocol == TxnProtocol::first) return transaction.verify(producer.identity(), partitions);
    return transaction.enlist(producer.identity(), partitions, occasion.now);
  };
  // Most questions change nothing, and need no copy of a transaction with all of its partitions.
  const Entry& entry = entry_or_blank(producer.transactional_id);
  if (check_in_office() && entry.transaction.verify(producer.identity(), partitions)) {
    TRY(ledger_->await_commit(entry.recorded_below));
  } else {
    TRY(serve(producer.transactional_id, {.confirmation = false}, rule));
  }
  return VouchResponse{ledger_->epoch()};
}

Result<ProducerIdentity> TxnShard::end(const TxnProducer& producer, bool commit,
                                       TxnProtocol protocol) {
  if (!env_.safeguards.guard_against(Safeguard::delayed_endtxn)) protocol = TxnProtocol::first;
  return serve(producer.transactional_id, {.fresh_identity = protocol == TxnProtocol::second},
               [&](Transaction& transaction, const TxnOccasion& occasion) {
                 return transaction.end(producer.identity(), commit, protocol, occasion);
               });
}

Result<Transaction> TxnShard::describe(const std::string& id) {
  const Entry& entry = entry_or_blank(id);
  Transaction transaction = entry.transaction;
  if (!transaction.producer.known()) {
    return fail(ErrorCode::transactional_id_not_found, "there is no such transactional id");
  }
  TRY(ledger_->await_commit(entry.recorded_below));
  return transaction;
}

void TxnShard::for_each(const std::function<void(const std::string&, const Transaction&)>& visit) {
  // A visit may match the id against a pattern, which costs by the byte.
  constexpr std::size_t bytes_between_pauses = 4096;
  std::size_t bytes = 0;
  for (auto next = entries_.begin(); next != entries_.end();) {
    const std::string id = next->first;
    visit(id, next->second.transaction);
    bytes += id.size();
    if (bytes >= bytes_between_pauses) {
      yield(env_);
      bytes = 0;
    }
    next = entries_.upper_bound(id);
  }
}

// Returns who holds the id once the rule has been applied.
Result<ProducerIdentity> TxnShard::serve(const std::string& id, Needs needs, const Rule& rule) {
  const Instant patience = env_.clock.after(patience_for_markers);
  const auto may_go_on = [&] {
    return !entry_or_blank(id).transaction.is_ending() || !ledger_->is_held();
  };
  Result<void> verdict;
  Offset end_before;
  do {
    const TxnOccasion occasion = TRY(occasion_for(id, needs));
    TRY(check_in_office());
    end_before = ledger_->end();
    verdict = apply(id, occasion, rule);
  } while (verdict.code() == ErrorCode::concurrent_transactions && env_.clock.now() < patience &&
           wait_until(env_, ledger_->changed(), patience, may_go_on));

  const Entry& entry = entry_or_blank(id);
  const ProducerIdentity holder = entry.transaction.holder();
  const bool has_written = entry.recorded_below > end_before;
  const bool must_confirm = !verdict || (needs.confirmation && !has_written);
  TRY(must_confirm ? ledger_->await_confirmation() : ledger_->await_commit(entry.recorded_below));
  TRY(verdict);
  return holder;
}

Result<void> TxnShard::apply(const std::string& id, const TxnOccasion& occasion, const Rule& rule) {
  const Entry& entry = entry_or_blank(id);
  Transaction after = entry.transaction;
  Result<void> verdict = rule(after, occasion);
  if (after == entry.transaction) return verdict;
  if (weight_of(id, after) > entry.share.bytes()) {
    using enum Allotment::Asker;
    TRY(allotment_.check_room(entries_.contains(id) ? resident : newcomer));
  }
  record(id, std::move(after));
  return verdict;
}

// Waits only if it brings a fresh identity, so the state that it leaves never lacks one.
Result<TxnOccasion> TxnShard::occasion_for(const std::string& id, Needs needs) {
  ProducerIdentity fresh;
  if (needs.fresh_identity && entry_or_blank(id).transaction.needs_fresh_identity()) {
    const Result<ProducerId> producer = host_.new_producer_id();
    // Clients know to wait and ask again on this code.
    if (!producer) return Error{ErrorCode::coordinator_load_in_progress, producer.error().message};
    fresh = {*producer, {0}};
    if (env_.probes.takes("start a producer near its last epoch")) {
      fresh.epoch.value = Transaction::last_epoch.value - 2;
    }
  }
  return TxnOccasion{env_.clock.wall(), fresh};
}

// The image may be ahead of the ledger. If we enlisted a topic that was made after our successor's
// election, the successor might not have heard of it yet, and take it for deleted.
Result<void> TxnShard::check_in_office() const {
  if (!is_loaded_) return fail(ErrorCode::coordinator_load_in_progress, "it is being loaded");
  TRY(ledger_->check_writable());
  const PartitionState* state = host_.image.partition(ledger_->replica().id());
  if (state != nullptr && state->leader_epoch == ledger_->epoch()) return {};
  return fail(ErrorCode::not_coordinator, "the coordinator is changing");
}

const TxnShard::Entry& TxnShard::entry_or_blank(const std::string& id) const {
  const auto found = entries_.find(id);
  return found != entries_.end() ? found->second : blank_;
}

void TxnShard::record(const std::string& id, Transaction transaction) {
  const bool was_open = entry_or_blank(id).transaction.phase == TxnPhase::ongoing;
  ledger_->append({txn_record(id, transaction)});
  Entry& entry = remember(id, std::move(transaction));
  entry.recorded_below = ledger_->end();

  if (entry.transaction.phase != TxnPhase::ongoing) {
    entry.due = env_.clock.after(settings_.id_lifetime);
  } else if (!was_open) {
    entry.due = env_.clock.after(entry.transaction.timeout);
  }
  if (entry.transaction.is_ending()) decided_.push_back(id);
  if (entry.transaction.successor.known()) env_.probes.reached("a producer runs out of epochs");
}

TxnShard::Entry& TxnShard::remember(const std::string& id, Transaction transaction) {
  if (transaction.phase == TxnPhase::ongoing || transaction.is_ending()) {
    unfinished_.insert(id);
  } else {
    unfinished_.erase(id);
  }
  Entry& entry = entries_[id];
  entry.transaction = std::move(transaction);
  allotment_.resize(entry.share, weight_of(id, entry.transaction));
  return entry;
}

void TxnShard::send_markers(const std::string& id) {
  Entry& entry = entries_.at(id);
  const Transaction& transaction = entry.transaction;
  entry.errand = std::make_shared<MarkerErrand>();
  entry.errand->marker = {transaction.producer.id, transaction.producer.epoch,
                          transaction.commits(), ledger_->epoch()};
  entry.errand->raised_epoch = transaction.raised_epoch;
  entry.errand->on_done = [this, id] { complete(id); };
  courier_.send(entry.errand, transaction.partitions);
}

// Nobody waits for this record. If it is lost, the markers are merely sent again, and the record
// that begins the next transaction cannot be committed without it.
void TxnShard::complete(const std::string& id) {
  Entry& entry = entries_.at(id);
  entry.errand.reset();
  Transaction transaction = entry.transaction;
  transaction.complete(env_.clock.wall());
  record(id, std::move(transaction));
  ledger_->changed().notify();
}

void TxnShard::keep_time() {
  Instant next_abort = env_.clock.after(settings_.timeout_check_interval);
  Instant next_expiry = env_.clock.after(settings_.expiry_check_interval);
  for (;;) {
    sleep_until(env_, std::min(next_abort, next_expiry));
    if (env_.clock.now() >= next_abort) {
      abort_overdue();
      next_abort = env_.clock.after(settings_.timeout_check_interval);
    }
    if (env_.clock.now() >= next_expiry) {
      forget_expired();
      next_expiry = env_.clock.after(settings_.expiry_check_interval);
    }
  }
}

void TxnShard::abort_overdue() {
  std::size_t visited = 0;
  for (auto next = unfinished_.begin(); next != unfinished_.end();) {
    const std::string id = *next;
    if (!abort_if_overdue(id)) return;
    if (++visited % ids_between_pauses == 0) yield(env_);
    next = unfinished_.upper_bound(id);
  }
}

Result<void> TxnShard::abort_if_overdue(const std::string& id) {
  const auto is_overdue = [&] {
    const Entry& entry = entry_or_blank(id);
    return entry.transaction.phase == TxnPhase::ongoing && env_.clock.now() >= entry.due;
  };
  if (!is_overdue()) return {};
  const TxnOccasion occasion = TRY(occasion_for(id, {.fresh_identity = true}));
  TRY(check_in_office());
  if (!is_overdue()) return {};

  Transaction transaction = entries_.at(id).transaction;
  env_.probes.reached("a transaction times out");
  env_.log.info("aborting the transaction of {}, which has been open for over {} ms", quote(id),
                transaction.timeout.count());
  transaction.time_out(occasion);
  record(id, std::move(transaction));
  return {};
}

void TxnShard::forget_expired() {
  std::size_t visited = 0;
  for (auto next = entries_.begin(); next != entries_.end();) {
    const std::string id = next->first;
    if (env_.clock.now() >= next->second.due && !unfinished_.contains(id)) {
      if (!check_in_office()) return;
      env_.probes.reached("a transactional id expires");
      ledger_->append({txn_tombstone(id)});
      entries_.erase(next);
    }
    if (++visited % ids_between_pauses == 0) yield(env_);
    next = entries_.upper_bound(id);
  }
}

}  // namespace reprise
