#pragma once

#include <optional>

#include "core/access/quota_meter.hpp"
#include "net/kafka/context.hpp"

namespace reprise::kafka {

// Holds one connection to its client's quotas, as KIP-219 has it: a response goes at once and says
// how long to pause, and until then no further request is read.
class ClientThrottle {
 public:
  // The most that one response should hold, if there is a quota. More would cost a long silence.
  static std::optional<std::int64_t> burst(const Context& context, Traffic traffic);

  // Returns the response's throttle time, in milliseconds.
  std::int32_t charge(const Context& context, Traffic traffic, std::size_t bytes);
  void wait_out(const Env& env);

 private:
  std::optional<Instant> muted_until_;
};

}  // namespace reprise::kafka
