#pragma once

#include <map>
#include <set>
#include <string>

#include "core/env/scope.hpp"
#include "net/client/accumulator.hpp"
#include "net/client/brokers.hpp"
#include "net/client/delivery.hpp"
#include "net/client/sender.hpp"

namespace reprise::client {

// Gathers records into batches, and delivers those in the background. It belongs to tasks.
// Destroying it abandons what is undelivered, and calls nobody: flush() first.
class Producer {
 public:
  Producer(const Env& env, ProducerSettings settings);

  // Waits only for the topic's first metadata and for room in the buffer, up to max.block.ms.
  // After an error the record is certainly not written, and `on_delivery` is not called.
  Result<void> send(ProducerRecord record, OnDelivery on_delivery = {});

  // Waits until every record has been delivered or has failed.
  void flush();

 private:
  struct Sticky {
    std::int32_t partition = 0;
    std::int64_t bytes_left = 0;
  };

  Result<std::int32_t> await_partition_count(const std::string& topic, Instant deadline);
  Result<std::int32_t> choose_partition(const ProducerRecord& record, std::int64_t size,
                                        Instant deadline);
  void keep_informed();
  void await_need_for_metadata();
  bool is_kept_waiting() const;
  bool needs_identity() const;
  bool lacks_a_route() const;
  Result<void> refresh_metadata();
  void start_senders();
  Result<void> acquire_identity();
  void expire_batches();

  const Env& env_;
  const ProducerSettings settings_;
  Brokers brokers_;
  Accumulator accumulator_;
  std::set<std::string> topics_;
  std::map<std::string, std::int32_t> partition_counts_;  // As last heard.
  std::map<std::string, Sticky> sticky_;
  std::map<NodeId, Sender> senders_;
  Scope tasks_{env_};
};

}  // namespace reprise::client
