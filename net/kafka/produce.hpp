#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/txn/txn_messages.hpp"
#include "net/kafka/context.hpp"
#include "net/wire/produce.hpp"

namespace reprise::kafka {

// A Produce request on its way: its batches are checked, perhaps vouched for, appended, and
// settled.
class PendingProduce {
 public:
  // Checks the batches. Waits only for that.
  PendingProduce(const Context& context, const wire::ProduceRequest& request);

  // Whether any batch would be its transaction's first in its partition.
  bool needs_vouchers() const;
  // Asks the coordinator about all of those at once, and waits.
  void get_vouchers();

  // In order. Never waits for a write or a sync.
  void append();
  bool is_appended() const { return is_appended_; }

  // Takes in the outcomes that are known by now. Returns whether the response is complete.
  bool settle();
  // Waits until it is. The batches must be appended.
  void await_outcomes();
  // Once, when it is settled.
  void note_time_taken() const;

  void tell_throttle_time(std::int32_t ms) { response_.throttle_time_ms = ms; }

  bool wants_response() const { return wants_response_; }
  const wire::ProduceResponse& response() const { return response_; }
  // The first error known so far, with the partition that it is about.
  const Result<void>& status() const { return status_; }

 private:
  struct Write {
    std::size_t topic = 0;  // Places in the response.
    std::size_t partition = 0;
    std::shared_ptr<Replica> replica;
    Batch batch;  // Until it is appended.
    std::optional<Voucher> voucher;
    Appended appended;
    bool is_refused = false;
  };

  Result<void> admit(const wire::ProduceRequest& request, const wire::ProduceRequest::Topic& topic,
                     const wire::ProduceRequest::Partition& partition, Write& write);
  Result<void> join_transaction(const wire::ProduceRequest& request, const BatchHeader& header);
  TxnProtocol protocol() const;
  static bool needs_voucher(const Write& write);
  Result<void> append(Write& write);
  void succeed(const Write& write);
  void refuse(Write& write, const Error& error);

  Context context_;
  bool wants_response_;
  Acks acks_;
  Instant began_;
  Instant deadline_;
  wire::ProduceResponse response_;
  Result<void> status_;
  // Of its transactional batches, if it has any.
  std::optional<TxnProducer> producer_;
  std::vector<Write> writes_;
  bool is_appended_ = false;
  // How many of them have their outcome in the response.
  std::size_t settled_ = 0;
};

}  // namespace reprise::kafka
