// The batches that a producer owes one partition, oldest first. It does no I/O.
//
// An idempotent producer numbers a batch when it first sends it, and keeps that number through all
// retries, so that the broker can tell a retry from a new batch. A batch that fails for good leaves
// a gap which the broker may or may not have filled. Those numbered after it then go on as they
// are, and new ones wait. If the gap proves real, or nothing is left to test it, the queue starts
// again from sequence 0 in a new epoch, which also shuts out whatever is still on its way.
//
// A transactional producer's epochs are its coordinator's to give. A batch that fails for good ends
// the transaction, and the queue sends nothing more until it has been restarted in a new epoch.
#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "core/env/clock.hpp"
#include "net/client/client_settings.hpp"
#include "net/client/delivery.hpp"
#include "net/client/metadata.hpp"

namespace reprise::client {

// A producer's id, and the epochs that it has not used yet.
class Identity {
 public:
  bool known() const { return next_.id.known(); }
  void assume(ProducerId id, ProducerEpoch epoch) { next_ = {id, epoch, 0}; }
  const ProducerSequence& peek() const { return next_; }
  // The start of a new stream. After the last epoch, the identity is no longer known.
  ProducerSequence next_epoch();

 private:
  ProducerSequence next_;
};

struct PendingBatch {
  std::vector<Record> records;
  std::vector<OnDelivery> callbacks;
  std::int64_t bytes = 0;
  Instant created;

  Bytes encoded;            // Empty until it is sent, and again if it has to be numbered anew.
  std::int64_t serial = 0;  // Among those of its epoch.
  std::int64_t attempts = 0;
  Instant retry_at;
  bool in_flight = false;
  bool is_left_behind = false;  // In flight to a leader that has been replaced.
  bool sent_as_oldest = false;
  bool maybe_written = false;
  TopicId sent_to;                       // The last time.
  bool maybe_written_elsewhere = false;  // To another topic of that name.
  bool finished = false;
  bool is_abandoned = false;  // It gets no further attempt.
};

using BatchHandle = std::shared_ptr<PendingBatch>;

// An upper bound on what the record adds to a batch, before compression.
std::int64_t size_in_batch(const Record& record);

class PartitionQueue {
 public:
  // How many of a producer's latest batches a broker recognises.
  static constexpr std::int64_t batches_remembered = 5;

  PartitionQueue(const ProducerSettings& settings, Identity& identity, std::int32_t partition)
      : settings_(settings), identity_(identity), partition_(partition) {}

  bool empty() const { return batches_.empty(); }
  std::int64_t bytes() const { return bytes_; }
  bool has_batch_from_before(Instant time) const {
    return !empty() && batches_.front()->created < time;
  }

  // Returns whether that can have changed next_due().
  bool append(Record record, OnDelivery callback, Instant now);

  // When take() may be called; never, if something else has to happen first.
  std::optional<Instant> next_due(bool flushing) const;
  std::int64_t next_size() const { return batches_[*next_index()]->bytes; }
  // Exactly one of the two calls below must follow for the batch.
  BatchHandle take(const Route& route = {});
  bool may_send_by(const Route& route) const;

  // Newer batches may go to another leader while this one is still in flight.
  void leave_behind(const BatchHandle& batch);
  void succeed(const BatchHandle& batch, TopicId topic, Offset base_offset, Timestamp append_time);
  void fail(const BatchHandle& batch, const Error& error, Instant retry_at);

  // Gives up on the batches that have outlived delivery.timeout.ms. Says when the next one will.
  std::optional<Instant> expire(Instant now);

  // For transactions. Batches in flight fail only if the attempt does.
  void abandon(const Error& error);
  bool has_gap() const { return gap_ != Gap::none; }
  // The next batch has sequence 0, under the identity of that time.
  void restart();

 private:
  std::optional<std::size_t> next_index() const;
  bool may_send_numbered(std::size_t index) const;
  bool needs_new_epoch() const { return !stream_.id.known() || gap_ != Gap::none; }
  void start_new_epoch();
  Bytes encode_batch(const PendingBatch& batch) const;
  void land(PendingBatch& batch);
  void give_up(const BatchHandle& batch, const Error& error);
  void finish(const BatchHandle& batch, Delivery delivery, Timestamp append_time);

  enum class Gap {
    none,
    suspected,  // A numbered batch failed, which the broker may have, or get yet.
    certain,    // The broker will take none of the numbered batches.
  };

  const ProducerSettings& settings_;
  Identity& identity_;
  std::int32_t partition_;
  std::deque<BatchHandle> batches_;
  std::int64_t bytes_ = 0;
  std::int64_t in_flight_ = 0;
  std::int64_t left_behind_ = 0;  // Of those.
  Route in_flight_by_;
  std::optional<TopicId> last_delivered_to_;

  ProducerSequence stream_;  // For the next batch to be numbered.
  std::int64_t next_serial_ = 0;
  Gap gap_ = Gap::none;
  std::int64_t gap_serial_ = 0;  // Of the newest batch that failed.
};

}  // namespace reprise::client
