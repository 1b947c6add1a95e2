#include "net/kafka/client_throttle.hpp"

#include <utility>

#include "core/env/wait.hpp"

namespace reprise::kafka {
namespace {

std::optional<access::Allowance> allowance_for(const Context& context, Traffic traffic) {
  const std::string_view user = context.principal.substr(context.principal.find(':') + 1);
  return access::allowance_of(context.broker.image().access(), traffic, user, context.client_id);
}

}  // namespace

std::optional<std::int64_t> ClientThrottle::burst(const Context& context, Traffic traffic) {
  const std::optional<access::Allowance> allowance = allowance_for(context, traffic);
  if (!allowance) return std::nullopt;
  return context.broker.quota_meter().burst(*allowance);
}

std::int32_t ClientThrottle::charge(const Context& context, Traffic traffic, std::size_t bytes) {
  const std::optional<access::Allowance> allowance = allowance_for(context, traffic);
  if (!allowance) return 0;
  const Clock& clock = context.env.clock;
  const auto pause = context.broker.quota_meter().charge(*allowance, bytes, clock.now());
  if (pause.count() == 0) return 0;
  context.env.probes.reached("a client is throttled by its quota");
  // A client that has left is not noticed meanwhile. Its debt stands, however soon it is heard.
  muted_until_ = clock.after(std::min(pause, context.broker.settings().connections_max_idle));
  return static_cast<std::int32_t>(pause.count());
}

void ClientThrottle::wait_out(const Env& env) {
  if (const auto until = std::exchange(muted_until_, std::nullopt)) sleep_until(env, *until);
}

}  // namespace reprise::kafka
