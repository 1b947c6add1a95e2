#include "net/client/transactor.hpp"

#include <algorithm>
#include <utility>

#include "net/client/offset_messages.hpp"
#include "net/wire/add_offsets_to_txn.hpp"
#include "net/wire/add_partitions_to_txn.hpp"
#include "net/wire/end_txn.hpp"
#include "net/wire/init_producer_id.hpp"
#include "net/wire/produce.hpp"
#include "net/wire/txn_offset_commit.hpp"

namespace reprise::client {
namespace {

// What librdkafka sends.
template <class Request>
constexpr Version in_version_1 = any_version;
template <>
constexpr Version in_version_1<wire::AddOffsetsToTxnRequest> = 0;
template <>
constexpr Version in_version_1<wire::AddPartitionsToTxnRequest> = 0;
template <>
constexpr Version in_version_1<wire::EndTxnRequest> = 1;
template <>
constexpr Version in_version_1<wire::InitProducerIdRequest> = 4;
template <>
constexpr Version in_version_1<wire::ProduceRequest> = 10;
template <>
constexpr Version in_version_1<wire::TxnOffsetCommitRequest> = 3;

template <class Request>
Version newest_in(int transaction_version) {
  return transaction_version == 1 ? in_version_1<Request> : any_version;
}

// From the coordinator. Older versions have only the second way to say it.
bool means_fenced(ErrorCode code) {
  return code == ErrorCode::producer_fenced || code == ErrorCode::invalid_producer_epoch;
}

std::string_view advice_in(TransactionState state) {
  switch (state) {
    case TransactionState::uninitialised:
      return "transactions have not been initialised";
    case TransactionState::ready:
      return "no transaction is open";
    case TransactionState::in_doubt:
      return "a commit is in doubt: commit again";
    default:
      return "a transaction is open";
  }
}

}  // namespace

Transactor::Transactor(const Env& env, const ProducerSettings& settings, Brokers& brokers,
                       Accumulator& accumulator)
    : env_(env),
      settings_(settings),
      brokers_(brokers),
      accumulator_(accumulator),
      coordinator_(env, brokers, Coordinator::KeyType::transaction, *settings.transactional_id) {}

template <class Request>
Request Transactor::signed_request() const {
  const std::string& id = *settings_.transactional_id;
  return {.transactional_id = id,
          .producer_id = accumulator_.identity.peek().id,
          .producer_epoch = accumulator_.identity.peek().epoch};
}

template <class Request>
Reply<typename Request::Response> Transactor::ask(const Request& request, Instant until) {
  auto reply = coordinator_.insist(request, until, newest_in<Request>(version_));
  note_strays(reply);
  // The coordinator may have forgotten an idle id, or raised its epoch when it timed out.
  if (reply.error && !is_retriable(reply.code())) epoch_is_tainted_ = true;
  return reply;
}

// Kafka's clients let the strays of a request that succeeded be, and are exposed to them.
void Transactor::note_strays(const Attempts& attempts) {
  if (attempts.error && attempts.in_doubt) epoch_is_tainted_ = true;
  if (attempts.has_strays && settings_.fences_strays) epoch_is_tainted_ = true;
}

Result<void> Transactor::expect(TransactionState wanted) const {
  if (state_ == wanted) return {};
  if (fatal_) return *fatal_;
  if (open_.doom) {
    return fail(ErrorCode::transaction_abortable, "the transaction must be aborted: {}",
                open_.doom->message);
  }
  return Error{ErrorCode::invalid_txn_state, std::string{advice_in(state_)}};
}

Result<void> Transactor::init() {
  if (state_ == TransactionState::ready) return {};
  TRY(expect(TransactionState::uninitialised));
  const Instant until = deadline();
  accumulator_.want_metadata();  // Any broker can then tell where the coordinator is.
  if (version_ == 0) TRY(learn_version(until));
  TRY(take_new_epoch(until));
  state_ = TransactionState::ready;
  return {};
}

Result<void> Transactor::learn_version(Instant until) {
  int version = 1;
  if (settings_.max_transaction_version >= 2) {
    const wire::ApiVersionsRequest question{.software_name = "reprise", .software_version = "0"};
    const auto reply = coordinator_.insist(question, until);
    TRY(reply.result());
    using Features = std::vector<wire::ApiVersionsResponse::FinalizedFeature>;
    for (const auto& feature : reply.response->finalized_features.value_or(Features{})) {
      if (feature.name == "transaction.version" && feature.highest_level >= 2) version = 2;
    }
  }
  version_ = version;
  accumulator_.newest_produce = newest_in<wire::ProduceRequest>(version_);
  return {};
}

// If we name our epoch, the coordinator refuses once another producer has taken the id.
Result<void> Transactor::take_new_epoch(Instant until) {
  auto request = signed_request<wire::InitProducerIdRequest>();
  request.transaction_timeout_ms = static_cast<std::int32_t>(settings_.transaction_timeout.count());
  const auto reply = ask(request, until);
  if (reply.error && !is_retriable(reply.code())) give_up(*reply.error);
  TRY(reply.result());
  assume(reply.response->producer_id, reply.response->producer_epoch);
  return {};
}

void Transactor::assume(ProducerId id, ProducerEpoch epoch) {
  const ProducerSequence& current = accumulator_.identity.peek();
  if (id == current.id && epoch == current.epoch) return;
  accumulator_.identity.assume(id, epoch);
  for (auto& [partition, queue] : accumulator_.queues) queue.restart();
  epoch_is_tainted_ = false;
}

bool Transactor::needs_new_epoch() const {
  const auto has_gap = [](const auto& entry) { return entry.second.has_gap(); };
  return epoch_is_tainted_ || std::ranges::any_of(accumulator_.queues, has_gap);
}

Result<void> Transactor::begin() {
  TRY(expect(TransactionState::ready));
  if (needs_new_epoch()) TRY(take_new_epoch(deadline()));
  state_ = TransactionState::open;
  return {};
}

Result<OnDelivery> Transactor::include(const TopicPartition& partition, OnDelivery on_delivery) {
  TRY(expect(TransactionState::open));
  if (open_.is_ending) return Error{ErrorCode::invalid_txn_state, "the transaction is ending"};
  if (version_ >= 2) {
    open_.is_known = true;
    accumulator_.admitted.insert(partition);
  } else if (!accumulator_.admitted.contains(partition)) {
    open_.to_enlist.insert(partition);
    needs_work_.notify();
  }
  return [this, told = std::move(on_delivery)](const Delivery& delivery) {
    if (delivery.error) doom(*delivery.error);
    if (told) told(delivery);
  };
}

void Transactor::run() {
  const auto has_doomed_records = [&] { return open_.doom && accumulator_.bytes() > 0; };
  while (true) {
    wait(env_, needs_work_, [&] { return !open_.to_enlist.empty() || has_doomed_records(); });
    if (open_.doom) {
      abandon_records();
      wait(env_, accumulator_.progress, [&] { return !has_doomed_records(); });
    } else {
      enlist_partitions();
    }
  }
}

void Transactor::enlist_partitions() {
  const std::set<TopicPartition> partitions = open_.to_enlist;
  auto request = signed_request<wire::AddPartitionsToTxnRequest>();
  for (const auto& [topic, index] : partitions) {
    if (request.topics.empty() || request.topics.back().name != topic) {
      request.topics.push_back({topic});
    }
    request.topics.back().partitions.push_back(index);
  }

  open_.is_enlisting = true;
  const Attempts attempts = ask(request, deadline());
  open_.is_enlisting = false;
  if (attempts.error) doom(*attempts.error);
  if (!attempts.error) open_.is_known = true;
  for (const TopicPartition& partition : partitions) {
    open_.to_enlist.erase(partition);
    if (!open_.doom) accumulator_.admitted.insert(partition);
  }
  accumulator_.sendable.notify();
  accumulator_.progress.notify();
}

Result<void> Transactor::send_offsets(const GroupOffsets& offsets, const GroupMember& member) {
  TRY(expect(TransactionState::open));
  if (offsets.empty()) return {};
  const Instant until = deadline();
  Result<void> sent = enlist_group(member.group_id, until);
  if (sent) sent = commit_offsets(offsets, member, until);
  if (!sent) doom(sent.error());
  return sent;
}

Result<void> Transactor::enlist_group(const std::string& group, Instant until) {
  if (version_ == 1 && !open_.enlisted_groups.contains(group)) {
    auto request = signed_request<wire::AddOffsetsToTxnRequest>();
    request.group_id = group;
    TRY(ask(request, until).result());
    open_.enlisted_groups.insert(group);
  }
  open_.is_known = true;
  return {};
}

Result<void> Transactor::commit_offsets(const GroupOffsets& offsets, const GroupMember& member,
                                        Instant until) {
  for (const auto& [partition, offset] : offsets) {
    if (!open_.stray_offsets.contains({member.group_id, partition})) continue;
    return Error{ErrorCode::transaction_abortable, "an earlier offset may yet overwrite this one"};
  }
  using Request = wire::TxnOffsetCommitRequest;
  auto request = signed_request<Request>();
  const Version newest =
      std::min(fill_commit(request, offsets, member), newest_in<Request>(version_));
  Coordinator& coordinator = group_coordinators_
                                 .try_emplace(member.group_id, env_, brokers_,
                                              Coordinator::KeyType::group, member.group_id)
                                 .first->second;

  const Attempts attempts = coordinator.insist(request, until, newest);
  note_strays(attempts);
  for (const auto& [partition, offset] : offsets) {
    if (attempts.has_strays) open_.stray_offsets.emplace(member.group_id, partition);
  }
  return attempts.result();
}

TransactionEnd Transactor::commit() {
  const Instant until = deadline();
  if (state_ == TransactionState::open && !await_quiet(until)) {
    doom({ErrorCode::request_timed_out, "the records were not delivered within max.block.ms"});
  }
  if (state_ == TransactionState::must_abort) return refuse_to_end(*open_.doom);
  if (state_ != TransactionState::open && state_ != TransactionState::in_doubt) {
    return refuse_to_end(expect(TransactionState::open).error());
  }
  if (!open_.is_known) return finish(Fate::committed);

  // In case the task is cancelled.
  state_ = TransactionState::in_doubt;
  const bool was_in_doubt = std::exchange(open_.may_have_committed, true);
  const Attempts attempts = end(true, until);
  if (!attempts.error) return finish(Fate::committed);

  open_.may_have_committed = was_in_doubt || attempts.in_doubt;
  const bool is_fenced = means_fenced(attempts.code());
  if (!is_fenced && !open_.may_have_committed) {
    doom(*attempts.error);
  } else if (is_fenced || !is_retriable(attempts.code())) {
    give_up(*attempts.error);
  }
  return refuse_to_end(*attempts.error);
}

// The coordinator refuses an abort if it has had to abort by itself. A new epoch may still be had.
TransactionEnd Transactor::abort() {
  if (state_ != TransactionState::open && state_ != TransactionState::must_abort) {
    return refuse_to_end(expect(TransactionState::open).error());
  }
  const Instant until = deadline();
  doom({ErrorCode::transaction_abortable, "the transaction was aborted"});
  abandon_records();
  if (!await_quiet(until)) {
    return refuse_to_end(
        {ErrorCode::request_timed_out, "requests stayed in flight for max.block.ms"});
  }
  if (open_.is_known) {
    const Attempts attempts = end(false, until);
    if (is_retriable(attempts.code())) return refuse_to_end(*attempts.error);
    open_.is_known = false;
  }
  if (needs_new_epoch()) {
    const Result<void> renewed = take_new_epoch(until);
    if (!renewed) return refuse_to_end(renewed.error());
  }
  return finish(Fate::not_committed);
}

bool Transactor::await_quiet(Instant until) {
  open_.is_ending = true;
  const Flushing flushing{accumulator_};
  return wait_until(env_, accumulator_.progress, until,
                    [&] { return accumulator_.bytes() == 0 && !open_.is_enlisting; });
}

Attempts Transactor::end(bool commits, Instant until) {
  auto request = signed_request<wire::EndTxnRequest>();
  request.commits = commits;
  const auto reply = ask(request, until);
  if (!reply.error && reply.response->producer_id.known()) {
    assume(reply.response->producer_id, reply.response->producer_epoch);
  }
  return {reply.error, reply.in_doubt, reply.has_strays};
}

// A queue may be in the middle of failing a batch, so the others are left to run().
void Transactor::doom(const Error& error) {
  if (open_.doom) return;
  open_.doom = error;
  if (!fatal_) state_ = TransactionState::must_abort;
  open_.to_enlist.clear();
  accumulator_.admitted.clear();
  needs_work_.notify();
}

void Transactor::give_up(const Error& error) {
  fatal_ = error;
  state_ = means_fenced(error.code) ? TransactionState::fenced : TransactionState::broken;
}

void Transactor::abandon_records() {
  const Error error = expect(TransactionState::open).error();
  for (auto& [partition, queue] : accumulator_.queues) queue.abandon(error);
  accumulator_.progress.notify();
}

TransactionEnd Transactor::finish(Fate fate) {
  open_ = {};
  accumulator_.admitted.clear();
  state_ = TransactionState::ready;
  return {fate, state_};
}

TransactionEnd Transactor::refuse_to_end(const Error& error) const {
  const bool is_unknown = open_.may_have_committed || state_ == TransactionState::ready;
  return {is_unknown ? Fate::unknown : Fate::not_committed, state_, error};
}

}  // namespace reprise::client
