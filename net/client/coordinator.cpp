#include "net/client/coordinator.hpp"

#include <utility>

#include "core/env/scope.hpp"
#include "net/client/run_until.hpp"

namespace reprise::client {
namespace {

// A coordinator that loses its partition answers so even for records that its successor will find.
bool leaves_doubt(ErrorCode code) {
  switch (code) {
    case ErrorCode::concurrent_transactions:
    case ErrorCode::coordinator_load_in_progress:
      return false;
    case ErrorCode::unknown_server_error:
      return true;
    default:
      return is_retriable(code);
  }
}

bool calls_for_look_up(ErrorCode code) {
  return code == ErrorCode::not_coordinator || code == ErrorCode::coordinator_not_available ||
         code == ErrorCode::network_exception || code == ErrorCode::request_timed_out;
}

}  // namespace

void Coordinator::carry_out(Attempts& attempts, Instant deadline, const Exchange& exchange) {
  std::optional<Result<void>> outcome;
  std::optional<Address> asked;
  Signal ended;
  const auto end_with = [&](Result<void> result) {
    if (!outcome) outcome = std::move(result);
    ended.notify();
  };

  Scope tasks{env_};
  tasks.spawn([&] {
    const Result<Address> address = address_ ? Result<Address>{*address_} : look_up();
    if (!address) return end_with(address.error());
    asked = *address;
    // An answer that comes after all is better than none.
    outcome = converse(*address, attempts, exchange);
    ended.notify();
  });
  const auto has_ended = [&] { return outcome.has_value(); };
  const Instant suspicious_at = std::min(deadline, env_.clock.after(Brokers::patience));
  if (!wait_until(env_, ended, suspicious_at, has_ended) && suspicious_at < deadline) {
    tasks.spawn([&] {
      while (!asked) sleep_for(env_, Brokers::patience);
      await_move_from(*asked);
      end_with(Error{ErrorCode::not_coordinator, "the coordinator moved before it answered"});
    });
    wait_until(env_, ended, deadline, has_ended);
  }
  tasks.stop();

  end_with(Error{ErrorCode::request_timed_out, "the coordinator did not answer in time"});
  attempts.error = outcome->ok() ? std::nullopt : std::optional{outcome->error()};
  if (calls_for_look_up(outcome->code()) && address_ == asked) {
    address_.reset();
    // The broker that named it may be behind.
    brokers_.turn_to_another();
  }
}

// The request counts as a stray from the start, because the task may be cancelled at any wait.
Result<void> Coordinator::converse(const Address& address, Attempts& attempts,
                                   const Exchange& exchange) {
  std::unique_ptr<Session> session = TRY(brokers_.borrow(address));
  const bool was_in_doubt = std::exchange(attempts.in_doubt, true);
  const bool had_strays = std::exchange(attempts.has_strays, true);
  const Result<Result<void>> answered = exchange(*session);
  brokers_.give_back(address, std::move(session));
  if (!answered) return answered.error();
  attempts.in_doubt = was_in_doubt || leaves_doubt(answered->code());
  attempts.has_strays = had_strays;
  return *answered;
}

void Coordinator::await_move_from(const Address& address) {
  while (true) {
    brokers_.turn_away_from(address);
    const Result<Address> found = look_up();
    if (found && *found != address) return;
    sleep_for(env_, Brokers::patience);
  }
}

// A silent broker is soon passed over. If all seem silent, the network may only be slow.
Result<Address> Coordinator::look_up() {
  const wire::FindCoordinatorRequest request{.key = key_, .key_type = type_, .keys = {key_}};
  Result<wire::FindCoordinatorResponse> response =
      Error{ErrorCode::request_timed_out, "nobody said in time where the coordinator is"};
  const Instant deadline = env_.clock.after(Brokers::patience * (silent_look_ups_ + 1));
  const bool is_answered =
      run_until(env_, deadline, [&] { response = brokers_.call_any(request); });
  silent_look_ups_ = is_answered ? 0 : silent_look_ups_ + 1;
  if (!response) return response.error();
  TRY(check_all(*response));

  const auto address_in = [](const auto& answer) {
    return Address{answer.host, static_cast<std::uint16_t>(answer.port)};
  };
  address_ = response->coordinators.empty() ? address_in(*response)
                                            : address_in(response->coordinators.front());
  return *address_;
}

}  // namespace reprise::client
