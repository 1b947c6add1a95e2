// A producer's transactions, in either version of the protocol.
//
// In version 1 the producer tells the coordinator of each partition before it writes there, and one
// epoch serves for many transactions. In version 2 (KIP-890) a write enlists its partition, and
// every transaction has an epoch of its own. In both, a transaction in which anything failed can
// only abort, and whatever it may have left on its way is shut out by a new epoch.
#pragma once

#include <map>
#include <set>

#include "net/client/accumulator.hpp"
#include "net/client/coordinator.hpp"
#include "net/client/group.hpp"
#include "net/client/transaction.hpp"

namespace reprise::client {

class Transactor {
 public:
  Transactor(const Env& env, const ProducerSettings& settings, Brokers& brokers,
             Accumulator& accumulator);

  // Enlists partitions, and fails the records of a doomed transaction, until it is cancelled.
  void run();

  // See producer.hpp.
  Result<void> init();
  Result<void> begin();
  Result<void> send_offsets(const GroupOffsets& offsets, const GroupMember& member);
  TransactionEnd commit();
  TransactionEnd abort();

  TransactionState state() const { return state_; }
  int version() const { return version_; }
  Result<void> expect(TransactionState wanted) const;
  // For a record that is about to be queued. Returns what to call when it has been delivered.
  Result<OnDelivery> include(const TopicPartition& partition, OnDelivery on_delivery);

 private:
  // What is known of the open transaction.
  struct Open {
    std::set<TopicPartition> to_enlist;
    std::set<std::string> enlisted_groups;
    std::set<std::pair<std::string, TopicPartition>> stray_offsets;
    bool is_known = false;  // The coordinator will take an EndTxn for it.
    bool is_enlisting = false;
    bool is_ending = false;
    bool may_have_committed = false;
    std::optional<Error> doom;
  };

  Instant deadline() const { return env_.clock.after(settings_.max_block); }
  template <class Request>
  Request signed_request() const;
  template <class Request>
  Reply<typename Request::Response> ask(const Request& request, Instant until);
  void note_strays(const Attempts& attempts);

  Result<void> learn_version(Instant until);
  Result<void> take_new_epoch(Instant until);
  void assume(ProducerId id, ProducerEpoch epoch);
  bool needs_new_epoch() const;

  void enlist_partitions();
  Result<void> enlist_group(const std::string& group, Instant until);
  Result<void> commit_offsets(const GroupOffsets& offsets, const GroupMember& member,
                              Instant until);

  bool await_quiet(Instant until);
  Attempts end(bool commits, Instant until);
  void doom(const Error& error);
  void give_up(const Error& error);
  void abandon_records();
  TransactionEnd finish(Fate fate);
  TransactionEnd refuse_to_end(const Error& error) const;

  const Env& env_;
  const ProducerSettings& settings_;
  Brokers& brokers_;
  Accumulator& accumulator_;
  Coordinator coordinator_;
  std::map<std::string, Coordinator> group_coordinators_;

  TransactionState state_ = TransactionState::uninitialised;
  int version_ = 0;
  Open open_;
  bool epoch_is_tainted_ = false;  // A request in it may be on its way to the next transaction.
  std::optional<Error> fatal_;
  Signal needs_work_;
};

}  // namespace reprise::client
