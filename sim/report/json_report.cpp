#include "sim/report/json_report.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace reprise::sim {
namespace {

using Json = nlohmann::ordered_json;

std::string one_line(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

Json finding_as_json(const Finding& finding) {
  return {{"kind", name_of(finding.anomaly.kind)},
          {"count", finding.anomaly.count},
          {"detail", finding.anomaly.detail},
          {"expected", finding.expected}};
}

}  // namespace

std::string report_as_json(const RunResult& result, std::string_view replay_command) {
  const auto simulated = std::chrono::floor<std::chrono::milliseconds>(result.simulated);
  const auto stall = std::chrono::floor<std::chrono::milliseconds>(result.longest_stall);
  Json json{{"scenario", result.scenario},
            {"seed", result.seed},
            {"passed", result.passed()},
            {"trace_hash", fmt::format("{:016x}", result.trace_hash)},
            {"simulated_seconds", std::chrono::duration<double>{simulated}.count()},
            {"acknowledged", result.acknowledged},
            {"consumed", result.consumed},
            {"redelivered", result.redelivered},
            {"transactions", result.transactions},
            {"faults", result.faults},
            {"longest_stall_seconds", std::chrono::duration<double>{stall}.count()},
            {"anomalies", Json::array()},
            {"unmet", result.unmet},
            {"branches", result.branches},
            {"replay", replay_command}};
  for (const Finding& finding : result.findings) {
    json["anomalies"].push_back(finding_as_json(finding));
  }
  return one_line(json);
}

std::string scenario_as_json(const Scenario& scenario) {
  return one_line({{"name", scenario.name}, {"description", scenario.description}});
}

std::string safeguard_as_json(const SafeguardDescription& safeguard) {
  return one_line({{"name", safeguard.name}, {"rule", safeguard.rule}});
}

}  // namespace reprise::sim
