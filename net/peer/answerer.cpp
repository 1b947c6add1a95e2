#include "net/peer/answerer.hpp"

#include "core/env/wait.hpp"
#include "net/peer/frames.hpp"

namespace reprise::peer {

Result<void> Answerer::take(const wire::RequestFrame& request) {
  constexpr std::size_t most_under_way = 256;
  if (request.header.api_key == knock.key) return {};
  wait(env_, changed_, [&] { return under_way_ < most_under_way; });
  TRY(status_);

  const Bytes body = TRY(body_of(request));
  ++under_way_;
  tasks_.spawn([this, header = request.header, body] {
    const Result<void> answered = answer(header, body);
    if (status_) status_ = answered;
    --under_way_;
    changed_.notify();
  });
  return {};
}

Result<void> Answerer::answer(const wire::RequestHeader& header, Bytes body) {
  std::vector<Chunk> response = peers_.answer(header.api_key, header.version, std::move(body));
  std::vector<Chunk> frame = TRY(frame_response(header.correlation_id, std::move(response)));
  wait(env_, changed_, [&] { return !is_sending_; });
  TRY(status_);
  is_sending_ = true;
  Result<void> sent = send_(std::move(frame));
  is_sending_ = false;
  return sent;
}

}  // namespace reprise::peer
