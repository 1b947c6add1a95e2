#include "net/kafka/produce_pipeline.hpp"

namespace reprise::kafka {
namespace {

// librdkafka sends a request for each partition, and up to five of each at a time.
constexpr std::size_t most_pending_requests = 1024;
constexpr std::size_t most_pending_bytes = 16 * 1024 * 1024;
constexpr std::uint64_t most_waiting_for_their_turn = 64;

Result<void> check_unanswered(const PendingProduce& produce) {
  if (produce.wants_response() || produce.status()) return {};
  const Error& error = produce.status().error();
  return fail(ErrorCode::invalid_request, "a Produce with acks=0 failed with {}: {}",
              name_of(error.code), error.message);
}

}  // namespace

Result<void> ProducePipeline::push(PendingProduce produce, wire::Correlation correlation,
                                   RequestBudget::Charge charge) {
  TRY(status_);
  const bool must_wait = turns_taken_ < turns_given_ || produce.needs_vouchers();
  if (!must_wait) produce.append();
  TRY(check_unanswered(produce));
  queued_bytes_ += charge.bytes();
  queue_.push_back({std::move(produce), correlation, std::move(charge)});
  if (answerer_.size() == 0) answerer_.spawn([this] { keep_answering(); });
  if (must_wait) {
    askers_.spawn([this, &waiting = queue_.back().produce, turn = turns_given_++] {
      append_in_turn(waiting, turn);
    });
  } else {
    appended_.notify();
  }

  if (!has_room()) env_.probes.reached("a connection has too many Produce requests pending");
  wait(env_, answered_, [this] { return !status_ || has_room(); });
  return status_;
}

Result<void> ProducePipeline::drain() {
  wait(env_, answered_, [this] { return !status_ || (queue_.empty() && !is_sending_); });
  return status_;
}

bool ProducePipeline::has_room() const {
  if (link_.budget().is_spent()) return queue_.empty();
  return queue_.size() < most_pending_requests && queued_bytes_ < most_pending_bytes &&
         turns_given_ - turns_taken_ < most_waiting_for_their_turn;
}

// The request stays in the queue at least until it is appended.
void ProducePipeline::append_in_turn(PendingProduce& produce, std::uint64_t turn) {
  produce.get_vouchers();
  wait(env_, appended_, [&] { return turns_taken_ == turn; });
  produce.append();
  ++turns_taken_;
  appended_.notify();
}

void ProducePipeline::keep_answering() {
  while (status_) {
    wait(env_, appended_,
         [this] { return !queue_.empty() && queue_.front().produce.is_appended(); });
    queue_.front().produce.await_outcomes();
    status_ = answer_settled();
    answered_.notify();
  }
  link_.close();
}

// One sync settles many requests, and their replies leave together.
Result<void> ProducePipeline::answer_settled() {
  std::vector<Chunk> replies;
  Result<void> outcome;
  while (outcome && !queue_.empty() && queue_.front().produce.settle()) outcome = pop_into(replies);
  if (replies.empty()) return outcome;
  is_sending_ = true;
  const Result<void> sent = link_.send(std::move(replies));
  is_sending_ = false;
  return outcome ? sent : outcome;
}

Result<void> ProducePipeline::pop_into(std::vector<Chunk>& replies) {
  const Entry& entry = queue_.front();
  entry.produce.note_time_taken();
  Result<void> outcome = entry.produce.wants_response()
                             ? wire::encode_response<wire::ProduceRequest>(
                                   replies, entry.produce.response(), entry.correlation)
                             : check_unanswered(entry.produce);
  queued_bytes_ -= entry.charge.bytes();
  queue_.pop_front();
  return outcome;
}

}  // namespace reprise::kafka
