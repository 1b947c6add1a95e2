#include "sim/cluster/recording_producer.hpp"

#include <utility>

#include <fmt/core.h>

#include "core/env/wait.hpp"
#include "sim/cluster/payload.hpp"

namespace reprise::sim {
namespace {

constexpr std::chrono::milliseconds between_tries{100};

}  // namespace

RecordingProducer::RecordingProducer(const Env& env, Cluster& cluster, const ProducerPlan& plan,
                                     const client::ProducerSettings& settings, int index)
    : env_(env),
      cluster_(cluster),
      history_(cluster.history()),
      plan_(plan),
      index_(index),
      first_record_(history_.sends.size()),
      waits_for_all_(settings.acks == client::Acks::all),
      producer_(env, settings) {}

// A producer that dies never learns the fate of what it had sent.
RecordingProducer::~RecordingProducer() {
  for (std::size_t id = first_record_; id < history_.sends.size(); ++id) {
    Send& send = history_.sends[id];
    if (send.producer == index_ && send.outcome == Outcome::pending) settle(send, Outcome::unknown);
  }
}

bool RecordingProducer::draw_one_in(std::int64_t odds) {
  return odds > 0 && env_.random.one_in(static_cast<std::uint64_t>(odds));
}

std::size_t RecordingProducer::draw_size() {
  const bool is_large = plan_.large_size > 0 && draw_one_in(plan_.large_one_in);
  const std::int64_t mean = is_large ? plan_.large_size : plan_.size;
  return static_cast<std::size_t>(env_.random.between(mean / 2, mean + mean / 2));
}

client::ProducerRecord RecordingProducer::draw_record(RecordId id, KeyId key) {
  const std::size_t size = draw_size();
  if (!key.known()) return make_record(id, size, env_.random);
  const bool deletes = draw_one_in(plan_.tombstone_one_in);
  return make_keyed_record(id, key, deletes ? std::nullopt : std::optional{size}, env_.random);
}

void RecordingProducer::send(RecordId source) {
  const RecordId id{std::ssize(history_.sends)};
  const KeyId key{plan_.keys > 0 ? env_.random.between(0, plan_.keys - 1) : -1};
  client::ProducerRecord record = draw_record(id, key);
  record.topic = plan_.topic;
  if (!plan_.id_headers.empty()) make_readable(record, id, plan_.id_headers);

  Send send = describe_record(record);
  send.topic = plan_.topic;
  send.producer = index_;
  send.session = static_cast<int>(first_record_);
  send.at = now();
  send.key = key;
  send.is_tombstone = !record.value;
  send.transaction = transaction_;
  send.source = source;
  history_.sends.push_back(std::move(send));

  const auto note = [this, id](const client::Delivery& delivery) { note_delivery(id, delivery); };
  const Result<void> taken = producer_.send(std::move(record), note);
  if (taken) return;
  fail(send_of(id), taken.error(), Outcome::refused);
  is_incomplete_ = true;
}

void RecordingProducer::note_delivery(RecordId id, const client::Delivery& delivery) {
  cluster_.world().record("delivery", id.value, delivery.offset.value);
  send_of(id).partition = delivery.partition;
  if (delivery.error) {
    return fail(send_of(id), *delivery.error,
                delivery.maybe_written ? Outcome::unknown : Outcome::refused);
  }
  settle(send_of(id), Outcome::acknowledged);
  history_.log({plan_.topic, delivery.topic_id}, delivery.partition)
      .acknowledgements.push_back({id, delivery.offset, delivery.timestamp, now(), waits_for_all_});
}

void RecordingProducer::fail(Send& send, const Error& error, Outcome outcome) {
  send.is_unacceptable = error.code == ErrorCode::message_too_large ||
                         error.code == ErrorCode::record_list_too_large ||
                         error.code == ErrorCode::invalid_timestamp;
  settle(send, outcome);
}

void RecordingProducer::settle(Send& send, Outcome outcome) {
  send.outcome = outcome;
  send.answered_at = now();
}

bool RecordingProducer::is_in(client::TransactionState state) const {
  return producer_.transaction_state() == state;
}

bool RecordingProducer::is_ready() const {
  return is_in(client::TransactionState::ready);
}

Transaction& RecordingProducer::transaction() {
  return history_.transactions[static_cast<std::size_t>(transaction_.value)];
}

void RecordingProducer::init_transactions(Actor& self) {
  while (true) {
    const Result<void> begun = producer_.init_transactions();
    if (begun) return;
    const bool may_succeed = is_in(client::TransactionState::uninitialised);
    if (!may_succeed) {
      cluster_.note(fmt::format("{} is refused: {}", self.name(), begun.error().message));
    }
    if (!self.pause(env_, between_tries) || !may_succeed) return;
  }
}

TransactionId RecordingProducer::begin_transaction() {
  transaction_ = {std::ssize(history_.transactions)};
  history_.transactions.push_back({index_, now()});
  is_incomplete_ = !producer_.begin_transaction();
  return transaction_;
}

void RecordingProducer::send_offsets(const client::GroupOffsets& offsets,
                                     const client::GroupMember& member) {
  if (!producer_.send_offsets(offsets, member)) is_incomplete_ = true;
}

bool RecordingProducer::end_transaction() {
  using enum client::TransactionState;
  const bool aborts = draw_one_in(plan_.abort_one_in);
  // Mostly with its records in the log, and now and then with some of them on their way.
  if (aborts && !draw_one_in(4)) producer_.flush();
  if (!aborts && !is_incomplete_ && is_in(open)) commit();
  while (is_in(open) || is_in(must_abort)) {
    if (producer_.abort_transaction().error) sleep_for(env_, between_tries);
  }
  if (is_in(fenced)) cluster_.note(history_.name_of_producer(index_) + " is fenced");
  return transaction().committed_at.has_value();
}

void RecordingProducer::commit() {
  transaction().commit_asked_at = now();
  client::TransactionEnd end = producer_.commit_transaction();
  while (end.state == client::TransactionState::in_doubt) {
    sleep_for(env_, between_tries);
    end = producer_.commit_transaction();
  }
  cluster_.world().record("transaction", transaction_.value, static_cast<int>(end.fate));
  if (end.fate == client::Fate::committed) transaction().committed_at = now();
  if (end.fate == client::Fate::not_committed) transaction().commit_asked_at.reset();
}

}  // namespace reprise::sim
