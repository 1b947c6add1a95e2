#pragma once

#include <memory>
#include <vector>

#include "net/kafka/context.hpp"
#include "net/wire/produce.hpp"

namespace reprise::kafka {

// A Produce request whose batches are in their logs, and whose response is still taking shape.
class PendingProduce {
 public:
  // Checks and appends the batches in order. Waits only for that, never for a write or a sync.
  PendingProduce(const Context& context, const wire::ProduceRequest& request);

  // Takes in the outcomes that are known by now. Returns whether the response is complete.
  bool settle();
  // Waits until it is.
  void await_outcomes();

  bool wants_response() const { return wants_response_; }
  const wire::ProduceResponse& response() const { return response_; }
  // The first error known so far, with the partition that it is about.
  const Result<void>& status() const { return status_; }

 private:
  struct Write {
    std::size_t topic = 0;  // Places in the response.
    std::size_t partition = 0;
    std::shared_ptr<Replica> replica;
    Appended appended;
  };

  Result<void> append(const wire::ProduceRequest::Topic& topic,
                      const wire::ProduceRequest::Partition& partition, Write& write);
  void succeed(const Write& write);
  void refuse(const Write& write, const Error& error);

  Context context_;
  bool wants_response_;
  Acks acks_;
  Instant deadline_;
  wire::ProduceResponse response_;
  Result<void> status_;
  std::vector<Write> writes_;
  // How many of them have their outcome in the response.
  std::size_t settled_ = 0;
};

}  // namespace reprise::kafka
