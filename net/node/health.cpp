#include "net/node/health.hpp"

#include "core/base/text.hpp"

namespace reprise {

http::Response answer_health(const http::Request& request, const Result<void>& readiness) {
  if (request.method != "GET") return {405, "only GET and HEAD are served\n"};
  if (request.path == "/health/live") return {200, "live\n"};
  if (request.path != "/health/ready") return {404, "there are /health/live and /health/ready\n"};
  if (!readiness) return {503, printable(readiness.error().message) + "\n"};
  return {200, "ready\n"};
}

}  // namespace reprise
