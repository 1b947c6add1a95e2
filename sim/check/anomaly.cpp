#include "sim/check/anomaly.hpp"

#include <algorithm>
#include <utility>

namespace reprise::sim {
namespace {

Time first_moment(const Anomaly& anomaly) {
  return anomaly.moments.empty() ? Time::max() : anomaly.moments.front().at;
}

}  // namespace

bool Findings::has(AnomalyKind kind) const {
  return std::ranges::count(anomalies_, kind, &Anomaly::kind) > 0;
}

void Findings::add(Anomaly anomaly) {
  std::ranges::sort(anomaly.moments);
  const auto kept = std::ranges::lower_bound(anomalies_, anomaly.kind, {}, &Anomaly::kind);
  if (kept == anomalies_.end() || kept->kind != anomaly.kind) {
    anomalies_.insert(kept, std::move(anomaly));
    return;
  }
  const std::int64_t total = kept->count + anomaly.count;
  if (first_moment(anomaly) < first_moment(*kept)) *kept = std::move(anomaly);
  kept->count = total;
}

}  // namespace reprise::sim
