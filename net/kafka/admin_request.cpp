#include "net/kafka/admin_request.hpp"

#include <algorithm>
#include <tuple>

#include "core/env/wait.hpp"
#include "core/quorum/quorum.hpp"

namespace reprise::kafka {

AdminRequest::AdminRequest(const Context& context, std::int32_t timeout_ms)
    : env_(context.env),
      broker_(context.broker),
      deadline_(env_.clock.after(timeout_ms > 0 ? std::chrono::milliseconds{timeout_ms}
                                                : Broker::usual_timeout)) {}

std::chrono::milliseconds AdminRequest::time_left() const {
  const Duration left = std::max(deadline_ - env_.clock.now(), Duration::zero());
  return std::chrono::ceil<std::chrono::milliseconds>(left);
}

Result<void> AdminRequest::catch_up() const {
  const Offset committed = TRY(broker_.quorum().describe(deadline_)).committed;
  const auto has_caught_up = [&] { return broker_.image_end() >= committed; };
  if (wait_until(env_, broker_.changed(), deadline_, has_caught_up)) return {};
  return Error{ErrorCode::request_timed_out, "this broker's metadata is behind the controller's"};
}

void AdminRequest::try_to_catch_up(const Context& context) {
  constexpr std::int32_t patience_ms = 1000;
  std::ignore = AdminRequest{context, patience_ms}.catch_up();
}

Result<Decision> AdminRequest::ask(Change change, Effect effect) const {
  if (env_.clock.now() >= deadline_) {
    return Error{ErrorCode::request_timed_out, "the time ran out before the controller was asked"};
  }
  return broker_.request(std::move(change), effect, time_left());
}

}  // namespace reprise::kafka
