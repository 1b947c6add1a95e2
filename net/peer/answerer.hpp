#pragma once

#include <functional>
#include <vector>

#include "core/env/scope.hpp"
#include "core/peer/peers.hpp"
#include "net/wire/frame.hpp"

namespace reprise::peer {

inline bool is_peer_request(const wire::RequestHeader& header) {
  return header.api_key >= PeerApi::first_key;
}

// Answers the requests that another node sends on one connection. Each runs in a task of its own,
// and is answered as soon as it is done, so that a long poll holds back nothing.
class Answerer {
 public:
  // `send` waits until the bytes are handed over. If it fails, it ends the connection.
  using Send = std::function<Result<void>(std::vector<Chunk>)>;

  Answerer(const Env& env, Peers& peers, Send send)
      : env_(env), peers_(peers), send_(std::move(send)), tasks_(env) {}

  // Waits first if too many are under way.
  Result<void> take(const wire::RequestFrame& request);

 private:
  Result<void> answer(const wire::RequestHeader& header, Bytes body);

  const Env& env_;
  Peers& peers_;
  const Send send_;
  std::size_t under_way_ = 0;
  bool is_sending_ = false;
  Result<void> status_;
  Signal changed_;
  Scope tasks_;
};

}  // namespace reprise::peer
