#pragma once

#include <functional>
#include <optional>
#include <string>

#include "core/env/wait.hpp"
#include "net/client/answers.hpp"
#include "net/client/brokers.hpp"
#include "net/wire/find_coordinator.hpp"

namespace reprise::client {

// What came of all the attempts at one request.
struct Attempts {
  std::optional<Error> error;  // Of the last.
  bool in_doubt = false;       // One of them failed, and may have had its effect all the same.
  bool has_strays = false;     // One of them was never answered, and may still be on its way.

  ErrorCode code() const { return error ? error->code : ErrorCode::none; }
  Result<void> result() const { return error ? Result<void>{*error} : Result<void>{}; }
};

template <class Response>
struct Reply : Attempts {
  std::optional<Response> response;  // To the last attempt. There is one unless that failed.
};

// The way to the coordinator of one group or transactional id, wherever it moves. Any number of
// tasks may call at once. While the coordinator is silent, other brokers are asked whether it still
// is the coordinator, so that one that is paused or cut off is not waited for.
class Coordinator {
 public:
  using KeyType = wire::FindCoordinatorRequest::KeyType;

  Coordinator(const Env& env, Brokers& brokers, KeyType type, std::string key)
      : env_(env), brokers_(brokers), type_(type), key_(std::move(key)) {}

  // One attempt, which ends at the deadline.
  template <class Request>
  Reply<typename Request::Response> call(const Request& request, Instant deadline,
                                         Version newest = any_version) {
    Reply<typename Request::Response> reply;
    attempt(reply, request, deadline, newest);
    return reply;
  }

  // Until the deadline, it tries again after whatever may pass.
  template <class Request>
  Reply<typename Request::Response> insist(const Request& request, Instant deadline,
                                           Version newest = any_version) {
    Reply<typename Request::Response> reply;
    for (std::int64_t failures = 1;; ++failures) {
      attempt(reply, request, std::min(deadline, brokers_.request_deadline()), newest);
      const Instant retry_at = env_.clock.now() + brokers_.backoff(failures);
      if (!is_retriable(reply.code()) || retry_at >= deadline) return reply;
      sleep_until(env_, retry_at);
    }
  }

 private:
  // Returns the error in the response, if there is a response.
  using Exchange = std::function<Result<Result<void>>(Session&)>;

  template <class Request, class Response>
  void attempt(Reply<Response>& reply, const Request& request, Instant deadline, Version newest) {
    reply.response.reset();
    carry_out(reply, deadline, [&](Session& session) -> Result<Result<void>> {
      reply.response = TRY(session.call(request, deadline, newest));
      return check_all(*reply.response);
    });
  }

  void carry_out(Attempts& attempts, Instant deadline, const Exchange& exchange);
  Result<void> converse(const Address& address, Attempts& attempts, const Exchange& exchange);
  void await_move_from(const Address& address);
  Result<Address> look_up();

  const Env& env_;
  Brokers& brokers_;
  KeyType type_;
  std::string key_;
  std::optional<Address> address_;
  std::int64_t silent_look_ups_ = 0;  // In a row.
};

}  // namespace reprise::client
