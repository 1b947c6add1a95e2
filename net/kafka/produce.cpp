#include "net/kafka/produce.hpp"

#include "core/base/text.hpp"
#include "core/env/wait.hpp"
#include "net/kafka/leader_hints.hpp"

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

Result<void> check_batch_against_request(const BatchHeader& header, Version version) {
  if (header.is_transactional()) {
    return fail(ErrorCode::invalid_txn_state, "this broker has no transactions");
  }
  if (header.compression() == Compression::zstd && version < ProduceRequest::zstd_from) {
    return fail(ErrorCode::unsupported_compression_type, "zstd needs version {} of Produce",
                ProduceRequest::zstd_from);
  }
  return {};
}

}  // namespace

PendingProduce::PendingProduce(const Context& context, const ProduceRequest& request)
    : context_(context),
      wants_response_(request.acks != 0),
      acks_(request.acks == -1 ? Acks::all : Acks::leader),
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
      const Result<void> appended =
          acks_are_valid ? append(topic, partition, write)
                         : Error{ErrorCode::invalid_required_acks, "acks must be 0, 1 or -1"};
      if (appended) {
        writes_.push_back(std::move(write));
      } else {
        refuse(write, appended.error());
      }
    }
  }
}

Result<void> PendingProduce::append(const ProduceRequest::Topic& topic,
                                    const ProduceRequest::Partition& partition, Write& write) {
  write.replica = TRY(context_.version >= ProduceRequest::topic_ids_from
                          ? context_.broker.leader(topic.id, partition.index)
                          : context_.broker.leader(topic.name, partition.index));
  if (!partition.records) return fail(ErrorCode::invalid_record, "the records are null");
  Batch batch = TRY(write.replica->admit(*partition.records));
  TRY(check_batch_against_request(batch.header, context_.version));
  write.appended = TRY(write.replica->append(std::move(batch), acks_));
  return {};
}

bool PendingProduce::settle() {
  for (; settled_ < writes_.size(); ++settled_) {
    const Write& write = writes_[settled_];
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

void PendingProduce::succeed(const Write& write) {
  auto& answer = response_.topics[write.topic].partitions[write.partition];
  answer.base_offset = write.appended.base_offset;
  answer.log_append_time = write.appended.log_append_time;
  answer.log_start_offset = write.replica->start_offset();
}

void PendingProduce::refuse(const Write& write, const Error& error) {
  auto& topic = response_.topics[write.topic];
  auto& answer = topic.partitions[write.partition];
  answer.error = error.code;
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
