#include "net/client/partition_queue.hpp"

#include <algorithm>
#include <limits>
#include <utility>

namespace reprise::client {
namespace {

bool is_sequence_error(ErrorCode code) {
  return code == ErrorCode::out_of_order_sequence_number || code == ErrorCode::unknown_producer_id;
}

// Any other error can also come after the append, as when a leader is deposed while it waits.
bool precedes_append(ErrorCode code) {
  switch (code) {
    case ErrorCode::corrupt_message:
    case ErrorCode::invalid_producer_epoch:
    case ErrorCode::invalid_record:
    case ErrorCode::invalid_required_acks:
    case ErrorCode::invalid_timestamp:
    case ErrorCode::invalid_topic_exception:
    case ErrorCode::invalid_txn_state:
    case ErrorCode::message_too_large:
    case ErrorCode::not_enough_replicas:
    case ErrorCode::record_list_too_large:
    case ErrorCode::topic_authorization_failed:
    case ErrorCode::unsupported_compression_type:
    case ErrorCode::unsupported_version:
      return true;
    default:
      return is_sequence_error(code);
  }
}

// Sequences wrap from 2^31-1 to 0.
std::int32_t sequence_plus(std::int32_t sequence, std::size_t records) {
  return static_cast<std::int32_t>((static_cast<std::size_t>(sequence) + records) % (1ULL << 31U));
}

std::size_t size_or_zero(const std::optional<Bytes>& bytes) {
  return bytes ? bytes->size() : 0;
}

}  // namespace

ProducerSequence Identity::next_epoch() {
  invariant(known(), "an epoch belongs to a producer id");
  const ProducerSequence start = next_;
  const bool is_last = start.epoch.value == std::numeric_limits<std::int16_t>::max();
  next_ = is_last ? ProducerSequence{} : ProducerSequence{start.id, start.epoch.next(), 0};
  return start;
}

std::int64_t size_in_batch(const Record& record) {
  constexpr std::size_t most_record_framing = 36;
  constexpr std::size_t most_header_framing = 10;
  std::size_t size = most_record_framing + size_or_zero(record.key) + size_or_zero(record.value);
  for (const RecordHeader& header : record.headers) {
    size += most_header_framing + header.key.size() + size_or_zero(header.value);
  }
  return static_cast<std::int64_t>(size);
}

bool PartitionQueue::append(Record record, OnDelivery callback, Instant now) {
  const std::int64_t size = size_in_batch(record);
  const bool starts_batch = batches_.empty() || batches_.back()->attempts > 0 ||
                            batches_.back()->bytes + size > settings_.batch_size;
  if (starts_batch) {
    batches_.push_back(std::make_shared<PendingBatch>());
    batches_.back()->created = now;
  }
  PendingBatch& batch = *batches_.back();
  batch.records.push_back(std::move(record));
  batch.callbacks.push_back(std::move(callback));
  batch.bytes += size;
  bytes_ += size;
  return starts_batch || batch.bytes >= settings_.batch_size;
}

std::optional<std::size_t> PartitionQueue::next_index() const {
  if (in_flight_ - left_behind_ >= settings_.max_in_flight) return std::nullopt;
  for (std::size_t index = 0; index < batches_.size(); ++index) {
    if (batches_[index]->in_flight) continue;
    if (settings_.idempotent && !may_send_numbered(index)) break;
    return index;
  }
  return std::nullopt;
}

bool PartitionQueue::may_send_numbered(std::size_t index) const {
  if (settings_.transactional_id && has_gap()) return false;
  // A retry goes only as the oldest, so that a sequence error in reply is about itself.
  const bool is_numbered = !batches_[index]->encoded.empty();
  if (is_numbered && gap_ != Gap::certain) return index == 0;
  if (needs_new_epoch()) return index == 0 && in_flight_ == 0 && identity_.known();
  // The oldest may need a retry, which the broker must still recognise.
  const BatchHandle& oldest = *std::ranges::find(batches_, false, &PendingBatch::is_left_behind);
  return oldest == batches_[index] || next_serial_ - oldest->serial < batches_remembered;
}

std::optional<Instant> PartitionQueue::next_due(bool flushing) const {
  const std::optional<std::size_t> index = next_index();
  if (!index) return std::nullopt;
  const PendingBatch& batch = *batches_[*index];
  if (batch.attempts > 0) return batch.retry_at;
  const bool is_full = *index + 1 < batches_.size() || batch.bytes >= settings_.batch_size;
  return is_full || flushing ? batch.created : batch.created + settings_.linger;
}

// No batch may overtake those on their way to another leader. And a recreated topic takes any
// sequence, so it gets one batch at a time until it has taken one.
bool PartitionQueue::may_send_by(const Route& route) const {
  if (in_flight_ == 0) return true;
  if (route.has_namesake && route.topic_id != last_delivered_to_) return false;
  if (route.topic_id != in_flight_by_.topic_id) return false;
  return in_flight_ == left_behind_ || route.leader.node == in_flight_by_.leader.node;
}

BatchHandle PartitionQueue::take(const Route& route) {
  const std::size_t index = *next_index();
  const BatchHandle& batch = batches_[index];
  const bool keeps_number = !batch->encoded.empty() && gap_ != Gap::certain;
  if (settings_.idempotent && !keeps_number && needs_new_epoch()) start_new_epoch();
  if (batch->encoded.empty()) {
    batch->encoded = encode_batch(*batch);
    batch->serial = next_serial_++;
    if (settings_.idempotent) {
      stream_.base_sequence = sequence_plus(stream_.base_sequence, batch->records.size());
    }
  }
  if (batch->maybe_written && batch->sent_to != route.topic_id) {
    batch->maybe_written_elsewhere = true;
  }
  batch->sent_to = route.topic_id;
  ++batch->attempts;
  batch->sent_as_oldest = index == 0;
  batch->in_flight = true;
  ++in_flight_;
  in_flight_by_ = route;
  return batch;
}

void PartitionQueue::start_new_epoch() {
  for (const BatchHandle& batch : batches_) batch->encoded = {};
  stream_ = settings_.transactional_id ? identity_.peek() : identity_.next_epoch();
  gap_ = Gap::none;
}

Bytes PartitionQueue::encode_batch(const PendingBatch& batch) const {
  Batch built = build_batch(batch.records, settings_.compression, stream_);
  if (settings_.transactional_id) {
    built.header.attributes |= BatchHeader::transactional_bit;
    built.header.crc = built.checksum();
  }
  return built.encode();
}

// Only sequences keep them in order then, and only a broker that knows the producer checks those.
void PartitionQueue::leave_behind(const BatchHandle& batch) {
  const bool is_known_there = settings_.idempotent && batch->sent_to == last_delivered_to_;
  if (is_known_there && !std::exchange(batch->is_left_behind, true)) ++left_behind_;
}

void PartitionQueue::land(PendingBatch& batch) {
  --in_flight_;
  if (std::exchange(batch.is_left_behind, false)) --left_behind_;
}

void PartitionQueue::succeed(const BatchHandle& batch, TopicId topic, Offset base_offset,
                             Timestamp append_time) {
  land(*batch);
  last_delivered_to_ = topic;
  if (batch->finished) return;
  if (gap_ == Gap::suspected && batch->serial > gap_serial_) gap_ = Gap::none;
  finish(batch, {.topic_id = topic, .offset = base_offset}, append_time);
}

void PartitionQueue::fail(const BatchHandle& batch, const Error& error, Instant retry_at) {
  land(*batch);
  if (batch->finished) return;
  batch->in_flight = false;
  batch->retry_at = retry_at;
  if (!precedes_append(error.code)) batch->maybe_written = true;

  const bool out_of_sequence = settings_.idempotent && is_sequence_error(error.code);
  if (out_of_sequence && batch->sent_as_oldest) {
    if (settings_.transactional_id) return give_up(batch, error);
    // Earlier copies of the failed batch and of this one may still arrive, one after the other.
    // Under a new number, this one would then be written twice.
    if (gap_ == Gap::suspected && batch->maybe_written) return give_up(batch, error);
    // So it would if the refusal comes from a deleted topic, on a broker that is behind.
    if (batch->maybe_written_elsewhere) return give_up(batch, error);
    gap_ = Gap::certain;
  }
  const bool may_pass = out_of_sequence || is_retriable(error.code);
  if (!may_pass || batch->is_abandoned || batch->attempts > settings_.retries) {
    give_up(batch, error);
  }
}

std::optional<Instant> PartitionQueue::expire(Instant now) {
  while (!batches_.empty()) {
    const BatchHandle batch = batches_.front();
    const Instant deadline = batch->created + settings_.delivery_timeout;
    if (now < deadline) return deadline;
    if (batch->in_flight) batch->maybe_written = true;
    give_up(batch, {ErrorCode::request_timed_out, "not delivered within delivery.timeout.ms"});
  }
  return std::nullopt;
}

void PartitionQueue::abandon(const Error& error) {
  for (const BatchHandle& batch : std::vector(batches_.begin(), batches_.end())) {
    batch->is_abandoned = true;
    if (!batch->in_flight) give_up(batch, error);
  }
}

void PartitionQueue::restart() {
  invariant(empty(), "no batch outlives its transaction");
  stream_ = {};
  gap_ = Gap::none;
}

void PartitionQueue::give_up(const BatchHandle& batch, const Error& error) {
  if (settings_.idempotent && !batch->encoded.empty() && gap_ != Gap::certain) {
    gap_serial_ = gap_ == Gap::none ? batch->serial : std::max(gap_serial_, batch->serial);
    gap_ = Gap::suspected;
  }
  finish(batch, {.error = error, .maybe_written = batch->maybe_written}, {});
}

void PartitionQueue::finish(const BatchHandle& batch, Delivery delivery, Timestamp append_time) {
  batch->finished = true;
  bytes_ -= batch->bytes;
  batches_.erase(std::ranges::find(batches_, batch));

  delivery.partition = partition_;
  for (std::size_t i = 0; i < batch->records.size(); ++i) {
    delivery.timestamp = append_time.known() ? append_time : batch->records[i].timestamp;
    if (batch->callbacks[i]) batch->callbacks[i](delivery);
    if (delivery.offset.known()) delivery.offset = delivery.offset.next();
  }
}

}  // namespace reprise::client
