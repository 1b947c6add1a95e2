#pragma once

#include "net/client/producer.hpp"
#include "sim/cluster/cluster.hpp"
#include "sim/cluster/plan.hpp"

namespace reprise::sim {

// The life of one client::Producer, written into the history.
class RecordingProducer {
 public:
  RecordingProducer(const Env& env, Cluster& cluster, const ProducerPlan& plan,
                    const client::ProducerSettings& settings, int index);
  RecordingProducer(const RecordingProducer&) = delete;
  RecordingProducer& operator=(const RecordingProducer&) = delete;
  ~RecordingProducer();

  // A new record, as the plan describes them.
  void send(RecordId source = {});
  void flush() { producer_.flush(); }

  // Tries until it succeeds, is refused, or `self` is asked to stop.
  void init_transactions(Actor& self);
  // Whether a transaction can begin. If not, it is of no more use.
  bool is_ready() const;
  TransactionId begin_transaction();
  void send_offsets(const client::GroupOffsets& offsets, const client::GroupMember& member);
  // Commits, unless it must abort or the plan has it do so. Returns whether it surely committed.
  bool end_transaction();

 private:
  Time now() const { return cluster_.world().now(); }
  bool is_in(client::TransactionState state) const;
  bool draw_one_in(std::int64_t odds);
  std::size_t draw_size();
  client::ProducerRecord draw_record(RecordId id, KeyId key);
  void commit();
  void note_delivery(RecordId id, const client::Delivery& delivery);
  Send& send_of(RecordId id) { return history_.sends[static_cast<std::size_t>(id.value)]; }
  Transaction& transaction();
  void fail(Send& send, const Error& error, Outcome outcome);
  void settle(Send& send, Outcome outcome);

  const Env& env_;
  Cluster& cluster_;
  History& history_;
  const ProducerPlan& plan_;
  const int index_;
  const std::size_t first_record_;
  const bool waits_for_all_;
  TransactionId transaction_;
  bool is_incomplete_ = false;  // The producer refused to take some part of that.
  client::Producer producer_;
};

}  // namespace reprise::sim
