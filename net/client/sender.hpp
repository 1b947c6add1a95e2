#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "net/client/accumulator.hpp"
#include "net/client/brokers.hpp"
#include "net/wire/produce.hpp"

namespace reprise::client {

// Carries a producer's batches to one broker, over one connection at a time. One task sends while
// another collects the answers.
class Sender {
 public:
  Sender(const Env& env, const ProducerSettings& settings, Brokers& brokers,
         Accumulator& accumulator, NodeId broker)
      : env_(env),
        settings_(settings),
        brokers_(brokers),
        accumulator_(accumulator),
        broker_(broker) {}

  // Until it is cancelled.
  void run();

 private:
  struct Parcel {
    const TopicPartition* partition = nullptr;
    Route route;
    PartitionQueue* queue = nullptr;
    BatchHandle batch;
  };

  struct Flight {
    std::vector<Parcel> parcels;
    Instant deadline;
    std::optional<wire::Ticket<wire::ProduceRequest>> ticket;  // Once it has been handed over.
  };

  Error use(Session& session);
  std::optional<Route> open_route(const TopicPartition& partition,
                                  const PartitionQueue& queue) const;
  std::optional<Instant> next_due() const;
  void await_due_batch(const std::optional<Error>& broken);
  std::vector<Parcel> take_due_batches();
  Result<void> send_due_batches(Session& session);
  Result<void> collect_answer(Session& session);
  Result<wire::ProduceResponse> await_answer(Session& session, const Flight& flight);
  bool has_another_leader(const Parcel& parcel) const;
  void leave_flights_behind();
  void settle(const Parcel& parcel, const wire::ProduceResponse::Partition* answer);
  void fail(const Parcel& parcel, const Error& error);
  void announce_progress();

  const Env& env_;
  const ProducerSettings& settings_;
  Brokers& brokers_;
  Accumulator& accumulator_;
  NodeId broker_;
  std::deque<Flight> flights_;
  Signal flight_sent_;
  std::int64_t failures_ = 0;  // Of connections, in a row.
};

}  // namespace reprise::client
