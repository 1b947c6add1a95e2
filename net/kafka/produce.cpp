#include "net/kafka/produce.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/broker/meters.hpp"
#include "core/controller/topic_name.hpp"
#include "core/env/wait.hpp"
#include "core/txn/transactions.hpp"
#include "net/kafka/leader_hints.hpp"
#include "net/kafka/permits.hpp"

namespace reprise::kafka {
namespace {

using wire::ProduceRequest;

// A batch of few bytes can still be slow to unpack, and a request can hold any number of them.
constexpr std::size_t batches_between_pauses = 256;

// As in Kafka, only acks=all can time out. A client that gives no time would, with a Kafka that
// has nobody to wait for, succeed; so it is given time for our sync.
std::chrono::milliseconds produce_timeout(const ProduceRequest& request) {
  if (request.acks != -1) return std::chrono::milliseconds::max();
  return std::chrono::milliseconds{request.timeout_ms > 0 ? request.timeout_ms : 30'000};
}

// The codec that counts is the producer's, whichever the topic stores.
Result<void> check_codec(const Bytes& records, Version version) {
  if (version >= ProduceRequest::zstd_from) return {};
  if (TRY(parse_header(records.view())).compression() != Compression::zstd) return {};
  return fail(ErrorCode::unsupported_compression_type, "zstd needs version {} of Produce",
              ProduceRequest::zstd_from);
}

// Where every transaction has an epoch of its own, its first batch has sequence 0, even if the
// partition may have forgotten the producer.
Result<void> check_first_of_its_epoch(const Replica& replica, const BatchHeader& header) {
  if (header.base_sequence == 0) return {};
  if (replica.log()->producers().find(header.producer_id) != nullptr) return {};
  return fail(ErrorCode::out_of_order_sequence_number,
              "producer {} begins a transaction with sequence {}, not 0", header.producer_id,
              header.base_sequence);
}

Result<std::shared_ptr<Replica>> leader_to_write_to(const Context& context,
                                                    const ProduceRequest::Topic& topic,
                                                    std::int32_t partition) {
  if (context.version >= ProduceRequest::topic_ids_from) {
    TRY(permit(context, Operation::write, topic.id));
    return context.broker.leader(topic.id, partition);
  }
  TRY(permit(context, Operation::write, a_topic(topic.name)));
  return context.broker.leader(topic.name, partition);
}

// Producers retry after not_enough_replicas, and without asking for metadata first.
ErrorCode known_to_producers(ErrorCode code, Version version) {
  switch (code) {
    case ErrorCode::coordinator_not_available:
      return ErrorCode::not_enough_replicas;
    case ErrorCode::concurrent_transactions:
      return version >= ProduceRequest::enlists_from ? code : ErrorCode::not_enough_replicas;
    case ErrorCode::transaction_abortable:
      return version >= ProduceRequest::transaction_abortable_from ? code
                                                                   : ErrorCode::invalid_txn_state;
    default:
      return code;
  }
}

}  // namespace

PendingProduce::PendingProduce(const Context& context, const ProduceRequest& request)
    : context_(context),
      wants_response_(request.acks != 0),
      acks_(request.acks == -1 ? Acks::all : Acks::leader),
      began_(context_.env.clock.now()),
      deadline_(context_.env.clock.after(produce_timeout(request))) {
  const bool acks_are_valid = request.acks >= -1 && request.acks <= 1;
  std::size_t batches = 0;
  response_.topics.reserve(request.topics.size());
  for (const ProduceRequest::Topic& topic : request.topics) {
    response_.topics.push_back({.name = topic.name, .id = topic.id});
    auto& answers = response_.topics.back().partitions;
    answers.reserve(topic.partitions.size());
    for (const ProduceRequest::Partition& partition : topic.partitions) {
      if (++batches % batches_between_pauses == 0) yield(context_.env);
      Write write{.topic = response_.topics.size() - 1, .partition = answers.size()};
      answers.push_back({.index = partition.index});
      const Result<void> admitted =
          acks_are_valid ? admit(request, topic, partition, write)
                         : Error{ErrorCode::invalid_required_acks, "acks must be 0, 1 or -1"};
      if (admitted) {
        writes_.push_back(std::move(write));
      } else {
        refuse(write, admitted.error());
      }
    }
  }
}

Result<void> PendingProduce::admit(const ProduceRequest& request,
                                   const ProduceRequest::Topic& topic,
                                   const ProduceRequest::Partition& partition, Write& write) {
  write.replica = TRY(leader_to_write_to(context_, topic, partition.index));
  if (is_internal_topic(write.replica->log()->identity().name.topic)) {
    return fail(ErrorCode::invalid_topic_exception, "only a broker may write to an internal topic");
  }
  if (!partition.records) return fail(ErrorCode::invalid_record, "the records are null");
  write.batch = TRY(write.replica->admit(*partition.records));
  TRY(check_codec(*partition.records, context_.version));
  if (write.batch.header.is_transactional()) TRY(join_transaction(request, write.batch.header));
  return {};
}

Result<void> PendingProduce::join_transaction(const ProduceRequest& request,
                                              const BatchHeader& header) {
  if (!request.transactional_id) {
    return fail(ErrorCode::transactional_id_authorization_failed,
                "a transactional batch needs a transactional id");
  }
  TRY(permit(context_, Operation::write, a_transactional_id(*request.transactional_id)));
  const ProducerIdentity writer{header.producer_id, header.producer_epoch};
  if (!producer_) producer_ = {*request.transactional_id, writer.id, writer.epoch};
  if (producer_->identity() == writer) return {};
  return fail(ErrorCode::invalid_producer_id_mapping,
              "the transactional batches of a request are of one producer, in one epoch");
}

TxnProtocol PendingProduce::protocol() const {
  const bool enlists = context_.version >= ProduceRequest::enlists_from;
  return enlists ? TxnProtocol::second : TxnProtocol::first;
}

bool PendingProduce::needs_voucher(const Write& write) {
  const BatchHeader& header = write.batch.header;
  return header.is_transactional() &&
         write.replica->needs_voucher(header.producer_id, header.producer_epoch);
}

bool PendingProduce::needs_vouchers() const {
  return producer_ && std::ranges::any_of(writes_, needs_voucher);
}

void PendingProduce::get_vouchers() {
  std::vector<Write*> firsts;
  std::vector<const Replica*> replicas;
  for (Write& write : writes_) {
    if (!needs_voucher(write)) continue;
    firsts.push_back(&write);
    replicas.push_back(write.replica.get());
  }
  if (firsts.empty()) return;

  const Result<std::vector<Voucher>> vouchers =
      context_.broker.transactions().vouch(replicas, *producer_, protocol());
  for (std::size_t i = 0; i < firsts.size(); ++i) {
    if (vouchers) {
      firsts[i]->voucher = (*vouchers)[i];
    } else {
      refuse(*firsts[i], vouchers.error());
    }
  }
}

void PendingProduce::append() {
  std::size_t batches = 0;
  for (Write& write : writes_) {
    if (write.is_refused) continue;
    if (++batches % batches_between_pauses == 0) yield(context_.env);
    const Result<void> appended = append(write);
    if (!appended) refuse(write, appended.error());
  }
  std::erase_if(writes_, [](const Write& write) { return write.is_refused; });
  is_appended_ = true;
}

Result<void> PendingProduce::append(Write& write) {
  if (write.voucher && protocol() == TxnProtocol::second) {
    TRY(write.replica->check_leader());
    TRY(check_first_of_its_epoch(*write.replica, write.batch.header));
  }
  const auto bytes = static_cast<std::int64_t>(write.batch.header.size());
  write.appended = TRY(write.replica->append(std::move(write.batch), acks_, write.voucher));
  Meters::Traffic& traffic = context_.broker.meters().topics[write.replica->id().topic];
  traffic.records_in += write.appended.next_offset - write.appended.base_offset;
  traffic.bytes_in += bytes;
  return {};
}

bool PendingProduce::settle() {
  if (!is_appended_) return false;
  for (; settled_ < writes_.size(); ++settled_) {
    Write& write = writes_[settled_];
    const std::optional<Result<void>> outcome = write.replica->outcome(write.appended, acks_);
    if (!outcome && context_.env.clock.now() < deadline_) return false;
    if (!outcome) {
      refuse(write, {ErrorCode::request_timed_out, "the batch is appended, but not yet safe"});
    } else if (!*outcome) {
      refuse(write, outcome->error());
    } else {
      succeed(write);
    }
  }
  if (!status_) add_leader_hints(context_, response_);
  return true;
}

void PendingProduce::await_outcomes() {
  if (settle()) return;
  std::optional<Alarm> alarm;
  if (acks_ == Acks::all) alarm.emplace(context_.env, deadline_);
  do {
    const Watch watch{writes_[settled_].replica->changed(), context_.env.tasks.current()};
    context_.env.tasks.park();
  } while (!settle());
}

void PendingProduce::note_time_taken() const {
  const Duration taken = context_.env.clock.now() - began_;
  context_.broker.meters().request_times[ProduceRequest::api.name].add(taken);
}

void PendingProduce::succeed(const Write& write) {
  auto& answer = response_.topics[write.topic].partitions[write.partition];
  answer.base_offset = write.appended.base_offset;
  answer.log_append_time = write.appended.log_append_time;
  answer.log_start_offset = write.replica->start_offset();
}

void PendingProduce::refuse(Write& write, const Error& error) {
  write.is_refused = true;
  auto& topic = response_.topics[write.topic];
  auto& answer = topic.partitions[write.partition];
  answer.error = known_to_producers(error.code, context_.version);
  ++context_.broker.meters().refused_batches[answer.error];
  // Without a replica the code says it all, and a message would repeat the name for each partition.
  if (write.replica != nullptr) {
    answer.error_message = error.message;
    answer.log_start_offset = write.replica->start_offset();
  }
  if (!status_) return;
  const std::string name = topic.id.known() ? to_string(topic.id) : topic.name;
  status_ = fail(error.code, "partition {} of {}: {}", answer.index, quote(name), error.message);
}

}  // namespace reprise::kafka
