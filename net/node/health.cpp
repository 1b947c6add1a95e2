#include "net/node/health.hpp"

#include "core/base/text.hpp"
#include "core/env/wait.hpp"
#include "net/metrics/reports.hpp"
#include "net/node/safe_to_stop.hpp"

namespace reprise {
namespace {

http::Response yes_or_why_not(const Result<std::string>& verdict) {
  if (verdict) return {200, *verdict + "\n"};
  return {503, printable(verdict.error().message) + "\n"};
}

}  // namespace

void HealthRoutes::watch(Broker* broker) {
  broker_ = broker;
  broker_changed_.notify();
  if (broker == nullptr) inquiries_.stop();
}

http::Response HealthRoutes::answer(const http::Request& request, const Vitals& vitals) {
  if (request.method != "GET") return {405, "only GET and HEAD are served\n"};
  if (request.path == "/health/live") return {200, "live\n"};
  if (request.path == "/health/ready") {
    if (!vitals.readiness) return yes_or_why_not(vitals.readiness.error());
    return {200, "ready\n"};
  }
  if (request.path == "/health/safe-to-stop") return yes_or_why_not(tell_if_safe_to_stop(vitals));
  if (request.path == "/metrics") {
    return {200, tell_metrics(vitals), std::string{metrics::Page::content_type}};
  }
  return {404, "there are /health/live, /health/ready, /health/safe-to-stop and /metrics\n"};
}

Result<std::string> HealthRoutes::tell_if_safe_to_stop(const Vitals& vitals) {
  if (!vitals.readiness) {
    return fail(vitals.readiness.code(), "cannot tell, as this node is not ready: {}",
                vitals.readiness.error().message);
  }
  return inquire([this](Broker& broker) -> Result<std::string> {
    TRY(check_safe_to_stop(env_, broker));
    return std::string{"safe to stop"};
  });
}

std::string HealthRoutes::tell_metrics(const Vitals& vitals) {
  metrics::Page page;
  metrics::report_process(page, vitals.readiness.ok(), vitals.connections, vitals.request_bytes);
  const Result<std::string> of_broker = inquire([this](Broker& broker) -> Result<std::string> {
    metrics::Page more;
    metrics::report_node(more, env_, broker);
    // A node that is out of service knows only how things were, and others speak for it.
    if (broker.health()) {
      metrics::report_cluster(more, env_, broker);
      metrics::report_groups(more, env_, broker);
    }
    return more.text();
  });
  return of_broker ? page.text() + *of_broker : page.text();
}

Result<std::string> HealthRoutes::inquire(Inquiry inquiry) {
  Broker* const broker = broker_;
  const Promise<std::string> promise;
  Future<std::string> answer = promise.future();
  if (broker != nullptr) {
    inquiries_.spawn([this, broker, promise, inquiry = std::move(inquiry)] {
      if (broker_ == broker) promise.complete(inquiry(*broker));
    });
    const Watch watch{answer.completion(), env_.tasks.current()};
    wait(env_, broker_changed_, [&] { return answer.ready() || broker_ != broker; });
  }
  if (answer.ready()) return answer.take();
  return Error{ErrorCode::broker_not_available, "this node is out of service"};
}

}  // namespace reprise
