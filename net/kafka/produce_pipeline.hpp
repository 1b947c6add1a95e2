#pragma once

#include <deque>

#include "core/env/scope.hpp"
#include "net/kafka/client_link.hpp"
#include "net/kafka/produce.hpp"
#include "net/wire/frame.hpp"

namespace reprise::kafka {

// The Produce requests of one connection that are appended but not yet answered. A task of its own
// answers them in order, so that the connection can append the next while the last awaits its sync.
//
// Its waits fail once the connection must end: a send has failed, or a request with acks=0 has,
// which its client can learn in no other way.
class ProducePipeline {
 public:
  ProducePipeline(const Env& env, ClientLink& link) : env_(env), link_(link), answerer_(env) {}

  // Then waits until there is room for another.
  Result<void> push(PendingProduce produce, wire::Correlation correlation,
                    std::size_t request_bytes);

  // Waits until all have been answered.
  Result<void> drain();

 private:
  struct Entry {
    PendingProduce produce;
    wire::Correlation correlation;
    std::size_t request_bytes = 0;
  };

  bool has_room() const;
  void keep_answering();
  Result<void> answer_settled();
  Result<void> pop_into(std::vector<Chunk>& replies);

  const Env& env_;
  ClientLink& link_;
  std::deque<Entry> queue_;
  std::size_t queued_bytes_ = 0;
  bool is_sending_ = false;
  Result<void> status_;
  Signal pushed_;
  Signal answered_;
  Scope answerer_;
};

}  // namespace reprise::kafka
