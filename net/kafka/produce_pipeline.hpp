#pragma once

#include <deque>

#include "core/env/scope.hpp"
#include "net/kafka/client_link.hpp"
#include "net/kafka/produce.hpp"
#include "net/wire/frame.hpp"

namespace reprise::kafka {

// The Produce requests of one connection that are not yet answered. A task of its own answers them
// in order, so that the connection can append the next while the last awaits its sync.
//
// A request that needs a coordinator's word gets a task too, and so does every request behind it.
// They ask side by side, and append in the order in which they came.
//
// Its waits fail once the connection must end: a send has failed, or a request with acks=0 has,
// which its client can learn in no other way.
class ProducePipeline {
 public:
  ProducePipeline(const Env& env, ClientLink& link)
      : env_(env), link_(link), askers_(env), answerer_(env) {}

  // Appends it, now or in its turn. Then waits until there is room for another.
  Result<void> push(PendingProduce produce, wire::Correlation correlation,
                    RequestBudget::Charge charge);

  // Waits until all have been answered.
  Result<void> drain();

 private:
  struct Entry {
    PendingProduce produce;
    wire::Correlation correlation;
    RequestBudget::Charge charge;
  };

  bool has_room() const;
  void append_in_turn(PendingProduce& produce, std::uint64_t turn);
  void keep_answering();
  Result<void> answer_settled();
  Result<void> pop_into(std::vector<Chunk>& replies);

  const Env& env_;
  ClientLink& link_;
  std::deque<Entry> queue_;
  std::size_t queued_bytes_ = 0;
  // Of the requests that have had to wait for their turn to append.
  std::uint64_t turns_given_ = 0;
  std::uint64_t turns_taken_ = 0;
  bool is_sending_ = false;
  Result<void> status_;
  Signal appended_;
  Signal answered_;
  Scope askers_;
  Scope answerer_;
};

}  // namespace reprise::kafka
