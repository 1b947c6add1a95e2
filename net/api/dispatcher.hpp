#pragma once

#include <atomic>
#include <deque>
#include <list>
#include <memory>

#include <reprise/producer.hpp>

#include "net/api/executor.hpp"
#include "net/client/producer.hpp"

namespace reprise::inline v1 {

struct PendingDelivery::State {
  ProducerRecord record;  // Until the producer takes it.
  DeliveryCallback callback;
  Delivery delivery;
  std::atomic<bool> is_known = false;
  Signal known;
};

// Stands before a client::Producer, whose send() may wait, so that the user's need not. It passes
// the records on in their order, and tells of each exactly once. It belongs to tasks.
class Dispatcher {
 public:
  using Parcel = std::shared_ptr<PendingDelivery::State>;

  Dispatcher(const Env& env, const client::ProducerSettings& settings, ProducerHooks hooks,
             Executor* executor);

  // Of the backlog. Senders add to it, from their own threads.
  std::atomic<std::size_t> backlog_bytes = 0;
  static std::size_t weight_of(const ProducerRecord& record);

  void take(const Parcel& parcel);
  // Until the producer has all that was taken so far.
  void await_backlog();
  // Until all that was taken so far has been told of.
  void flush();
  void close(std::chrono::milliseconds patience);

  // Takes a step of a transaction, after the records that were sent before it.
  Result<void> transact(const std::function<Result<void>(client::Producer&)>& step);
  Result<void> commit();
  Result<void> abort();
  client::TransactionState transaction_state();

 private:
  struct Waiting {
    Parcel parcel;
    std::uint64_t number = 0;
    Instant deadline;
  };
  using Place = std::list<Waiting>::iterator;

  void pass_on_backlog();
  Result<void> pass_on(Place place);
  Result<std::int32_t> choose_partition(const Waiting& waiting);
  void tell(Place place, const client::Delivery& delivery);
  void tell(PendingDelivery::State& state, const client::Delivery& delivery) const;

  const Env& env_;
  Executor& executor_;
  const std::chrono::milliseconds max_block_;
  const ProducerHooks hooks_;
  std::list<Waiting> untold_;
  std::deque<Place> backlog_;  // The last of those.
  std::uint64_t taken_ = 0;
  // Why a record of the open transaction never reached the producer, which so knows nothing of it.
  std::optional<Error> refusal_;
  Signal backlog_changed_;
  Signal told_;
  std::optional<client::Producer> producer_;  // Empty once it is closed.
  Scope tasks_{env_};
};

}  // namespace reprise::inline v1
