#include "net/client/membership.hpp"

#include <algorithm>
#include <utility>

namespace reprise::client {
namespace {

// These only say that the group has gone on without the member.
bool is_expulsion(ErrorCode code) {
  return code == ErrorCode::unknown_member_id || code == ErrorCode::illegal_generation ||
         code == ErrorCode::fenced_member_epoch || code == ErrorCode::group_id_not_found;
}

bool is_final(const std::optional<Error>& error) {
  return error && error->code == ErrorCode::fenced_instance_id;
}

}  // namespace

Membership::Membership(Seat seat)
    : seat_(std::move(seat)),
      protocol_(seat_.settings.protocol == GroupProtocol::classic ? make_classic_protocol(seat_)
                                                                  : make_consumer_protocol(seat_)) {
}

void Membership::resubscribe(Subscription subscription) {
  seat_.subscription = std::move(subscription);
  seat_.wants_metadata = true;
  seat_.changed.notify();
}

void Membership::begin_poll() {
  idle_since_.reset();
  if (std::exchange(has_started_, true)) return;
  tasks_.spawn([this] { watch_topics(); });
  tasks_.spawn([this] { run(); });
}

std::optional<Error> Membership::take_error() {
  return is_final(error_) ? error_ : std::exchange(error_, std::nullopt);
}

void Membership::leave() {
  tasks_.stop();
  if (!is_final(error_)) protocol_->leave(leave_deadline());
}

Instant Membership::leave_deadline() const {
  return std::min(seat_.brokers.request_deadline(),
                  seat_.env.clock.after(seat_.settings.api_timeout));
}

void Membership::run() {
  std::int64_t refusals = 0;
  while (!is_final(error_)) {
    const std::optional<Error> why = take_part_while_polled();
    if (why) seat_.env.log.info("the group has gone on without this member: {}", why->message);
    const bool is_refused = why && !is_expulsion(why->code);
    refusals = is_refused ? refusals + 1 : 0;
    if (is_refused) error_ = why;
    seat_.is_lost = true;
    seat_.granted.clear();
    seat_.changed.notify();

    if (!why) protocol_->leave(leave_deadline());
    sleep_for(seat_.env, seat_.brokers.backoff(refusals));
    wait(seat_.env, seat_.changed, [&] { return seat_.is_settled(); });
  }
}

// Returns nothing if it is the application that has stopped.
std::optional<Error> Membership::take_part_while_polled() {
  const Env& env = seat_.env;
  std::optional<Error> why;
  Signal ended;
  Scope task{env};
  task.spawn([&] {
    why = protocol_->take_part();
    ended.notify();
  });
  while (!why) {
    const Instant due = idle_since_.value_or(env.clock.now()) + seat_.settings.max_poll_interval;
    if (env.clock.now() >= due) break;
    wait_until(env, ended, due, [&] { return why.has_value(); });
  }
  return why;
}

void Membership::watch_topics() {
  const Env& env = seat_.env;
  std::int64_t failures = 0;
  while (true) {
    const Subscription asked = seat_.subscription;
    const Result<void> refreshed = asked.pattern().empty() ? seat_.brokers.seek_news(asked.names())
                                                           : seat_.brokers.refresh_all();
    const bool is_current = asked.names() == seat_.subscription.names() &&
                            asked.pattern() == seat_.subscription.pattern();
    if (refreshed && is_current) seat_.wants_metadata = false;
    if (!asked.pattern().empty()) seat_.brokers.turn_to_another();  // This one may be cut off.
    seat_.changed.notify();

    const auto is_known = [&](const std::string& name) {
      return seat_.brokers.metadata().topic(name).ok();
    };
    const bool is_satisfied = refreshed && std::ranges::all_of(asked.names(), is_known);
    failures = is_satisfied ? 0 : failures + 1;
    sleep_for(env, seat_.brokers.backoff(failures));
    if (!is_satisfied) continue;
    wait_until(env, seat_.changed, env.clock.after(seat_.settings.client.metadata_max_age),
               [&] { return seat_.wants_metadata; });
  }
}

}  // namespace reprise::client
