#pragma once

#include <functional>

#include "core/env/scope.hpp"
#include "net/http/server.hpp"

namespace reprise {

class Broker;

// What a node says of itself to probes and to Prometheus: /health/* and /metrics.
class HealthRoutes {
 public:
  // As a request arrives.
  struct Vitals {
    Result<void> readiness;
    std::size_t connections = 0;
    std::size_t request_bytes = 0;
  };

  explicit HealthRoutes(const Env& env) : env_(env), inquiries_(env) {}

  // With null before that broker stops or is destroyed. Then it waits for the tasks that use it.
  void watch(Broker* broker);
  // May wait for other nodes, for a few seconds.
  http::Response answer(const http::Request& request, const Vitals& vitals);

 private:
  using Inquiry = std::function<Result<std::string>(Broker&)>;

  // In a task that ends with the broker, which the request's own task does not.
  Result<std::string> inquire(Inquiry inquiry);
  Result<std::string> tell_if_safe_to_stop(const Vitals& vitals);
  std::string tell_metrics(const Vitals& vitals);

  const Env& env_;
  Broker* broker_ = nullptr;
  Signal broker_changed_;
  Scope inquiries_;
};

}  // namespace reprise
