#include "net/node/health.hpp"

#include "core/base/text.hpp"
#include "core/broker/broker.hpp"

namespace reprise {
namespace {

http::Response readiness_of(const Broker* broker) {
  if (broker == nullptr) return {503, "recovering the data folder\n"};
  const Result<void> health = broker->health();
  if (!health) return {503, printable(health.error().message) + "\n"};
  return {200, "ready\n"};
}

}  // namespace

http::Response answer_health(const http::Request& request, const Broker* broker) {
  if (request.method != "GET") return {405, "only GET and HEAD are served\n"};
  if (request.path == "/health/live") return {200, "live\n"};
  if (request.path == "/health/ready") return readiness_of(broker);
  return {404, "there are /health/live and /health/ready\n"};
}

}  // namespace reprise
