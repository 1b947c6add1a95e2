// The coordinator of the transactional ids in one partition of __transaction_state.
//
// The rules are Transaction's. This applies one, appends the result in the same step, and answers
// when that is committed. An answer that wrote nothing, a refusal above all, might come from a
// coordinator that has been deposed without knowing it, so it waits for the ledger's confirmation.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <set>

#include "core/ledger/allotment.hpp"
#include "core/txn/marker_courier.hpp"
#include "core/txn/txn_settings.hpp"

namespace reprise {

class TxnShard final : public Shard {
 public:
  TxnShard(const CoordinatorHost& host, const TxnSettings& settings, MarkerCourier& courier,
           Allotment& allotment, std::shared_ptr<Ledger> ledger);

  Result<void> replay(const BatchHeader& header, const Record& record) override;
  void on_loaded() override;
  void run() override;
  void on_closed() override;

  Result<ProducerIdentity> init(const TxnProducer& claimed, std::chrono::milliseconds timeout);
  Result<void> enlist(const TxnProducer& producer, std::span<const TopicPartition> partitions);
  Result<std::set<TopicPartition>> enlisted(const TxnProducer& producer);
  Result<VouchResponse> vouch(const TxnProducer& producer,
                              std::span<const TopicPartition> partitions, TxnProtocol protocol);
  Result<ProducerIdentity> end(const TxnProducer& producer, bool commit, TxnProtocol protocol);

  Result<Transaction> describe(const std::string& id);
  // Lets other tasks run now and then. `visit` must not wait.
  void for_each(const std::function<void(const std::string&, const Transaction&)>& visit);

 private:
  struct Entry {
    Transaction transaction;
    Offset recorded_below;
    // When it times out if it is open, and else when it expires. Clocks may jump; this does not.
    Instant due;
    std::shared_ptr<MarkerErrand> errand;
    Allotment::Share share;
  };

  using Rule = std::function<Result<void>(Transaction&, const TxnOccasion&)>;
  struct Needs {
    bool fresh_identity = false;
    // Of a success that wrote nothing.
    bool confirmation = true;
  };

  Result<ProducerIdentity> serve(const std::string& id, Needs needs, const Rule& rule);
  Result<void> apply(const std::string& id, const TxnOccasion& occasion, const Rule& rule);
  Result<TxnOccasion> occasion_for(const std::string& id, Needs needs);
  Result<void> check_in_office() const;
  const Entry& entry_or_blank(const std::string& id) const;
  void record(const std::string& id, Transaction transaction);
  Entry& remember(const std::string& id, Transaction transaction);

  void send_markers(const std::string& id);
  void complete(const std::string& id);

  void keep_time();
  void abort_overdue();
  Result<void> abort_if_overdue(const std::string& id);
  void forget_expired();

  const CoordinatorHost& host_;
  const Env& env_;
  const TxnSettings& settings_;
  MarkerCourier& courier_;
  Allotment& allotment_;
  const std::shared_ptr<Ledger> ledger_;

  bool is_loaded_ = false;
  std::map<std::string, Entry> entries_;
  const Entry blank_;
  // Those that are open or ending.
  std::set<std::string> unfinished_;
  // Those whose markers wait for the decision's commit, in the ledger's order.
  std::deque<std::string> decided_;
};

}  // namespace reprise
