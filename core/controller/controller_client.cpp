#include "core/controller/controller_client.hpp"

#include "core/controller/messages.hpp"
#include "core/env/scope.hpp"
#include "core/env/wait.hpp"
#include "core/quorum/quorum.hpp"

namespace reprise {
namespace {

constexpr std::chrono::milliseconds shortest_backoff{2};
constexpr std::chrono::milliseconds longest_backoff{100};
constexpr std::chrono::milliseconds first_patience{2000};

bool ends_a_life(ErrorCode code) {
  return code == ErrorCode::stale_broker_epoch || code == ErrorCode::broker_id_not_registered;
}

Result<Decision> decision_in(const ChangeRequest::Response& response) {
  if (response.refusal != ErrorCode::none) return Error{response.refusal, response.reason};
  Decision decision;
  for (const Bytes& entry : response.records) {
    decision.push_back(TRY(decode_metadata_record(entry)));
  }
  return decision;
}

}  // namespace

// The call runs in a task of its own, so that it can be abandoned when another node leads.
template <class Request>
Result<typename Request::Response> ControllerClient::try_once(const Request& request,
                                                              Instant deadline) {
  const PeerLink link = TRY(quorum_.leader_link(deadline));
  const LeaderEpoch epoch = quorum_.epoch();
  const auto is_replaced = [&] { return quorum_.epoch() != epoch && quorum_.leader().known(); };

  std::optional<Result<typename Request::Response>> response;
  Signal answered;
  Scope call{env_};
  call.spawn([&] {
    response = link.call(request, deadline);
    answered.notify();
  });

  // A remote call ends by the deadline itself, and so learns that its connection is silent.
  const Instant just_after = deadline + std::chrono::milliseconds{1};
  const Watch leadership{quorum_.progress(), env_.tasks.current()};
  wait_until(env_, answered, just_after, [&] { return response || is_replaced(); });
  if (response) return std::move(*response);
  if (is_replaced()) return fail(ErrorCode::not_controller, "the controller has been replaced");
  return fail(ErrorCode::request_timed_out, "the controller is slow");
}

template <class Request>
Result<typename Request::Response> ControllerClient::call_controller(const Request& request,
                                                                     Instant deadline) {
  // It grows, so that a controller that is merely slow gets to finish.
  std::chrono::milliseconds patience = first_patience;
  for (auto backoff = shortest_backoff;; backoff = std::min(2 * backoff, longest_backoff)) {
    auto response = try_once(request, std::min(deadline, env_.clock.after(patience)));
    if (response || ends_a_life(response.code())) return response;
    if (response.code() == ErrorCode::request_timed_out) {
      patience = std::min(2 * patience, 8 * first_patience);
    }
    sleep_until(env_, std::min(deadline, env_.clock.after(backoff)));
    if (env_.clock.now() >= deadline) {
      return fail(ErrorCode::request_timed_out, "no controller answered in time: {}",
                  response.error().message);
    }
  }
}

Result<ControllerClient::Answer> ControllerClient::ask(const Change& change, Effect effect,
                                                       Instant deadline) {
  Change sent = change;
  if (auto* registration = std::get_if<RegisterBroker>(&sent)) {
    registration->broker.machine = env_.network.host_name();
  }
  const ChangeRequest request{env_.random.uuid(), effect, encode_change(sent)};
  const ChangeRequest::Response response = TRY(call_controller(request, deadline));
  return Answer{decision_in(response), response.visible_at};
}

Result<void> ControllerClient::heartbeat(NodeId broker, BrokerEpoch epoch, Offset applied,
                                         Instant deadline) {
  TRY(call_controller(BrokerHeartbeat{broker, epoch, applied}, deadline));
  return {};
}

}  // namespace reprise
