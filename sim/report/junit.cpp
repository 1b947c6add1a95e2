#include "sim/report/junit.hpp"

#include <fmt/core.h>

#include "core/base/text.hpp"
#include "sim/report/text_report.hpp"

namespace reprise::sim {
namespace {

// The text has to be printable() already, but for its newlines.
std::string xml_text(std::string_view text) {
  std::string escaped;
  while (!text.empty()) {
    // XML has no way at all to write U+FFFE and U+FFFF.
    if (text.starts_with("\xef\xbf\xbe") || text.starts_with("\xef\xbf\xbf")) {
      escaped += '?';
      text.remove_prefix(3);
      continue;
    }
    const char letter = text.front();
    const bool is_markup = std::string_view{"<>&\"'"}.find(letter) != std::string_view::npos;
    escaped += is_markup ? fmt::format("&#{};", int{letter}) : std::string{letter};
    text.remove_prefix(1);
  }
  return escaped;
}

double in_seconds(Duration duration) {
  return std::chrono::duration<double>{duration}.count();
}

std::string junit_failure(const RunResult& result, std::string_view replay_command) {
  const Finding* finding = result.gravest();
  const bool is_anomaly = finding != nullptr && !finding->expected;
  return fmt::format("      <failure type=\"{}\" message=\"{}\">{}</failure>\n",
                     is_anomaly ? name_of(finding->anomaly.kind) : "unmet",
                     xml_text(is_anomaly ? headline_of(*finding) : result.unmet.front()),
                     xml_text(report_as_text(result, replay_command)));
}

}  // namespace

std::string junit_case(const RunResult& result, std::string_view replay_command, Duration took) {
  const std::string opening =
      fmt::format(R"(    <testcase classname="{}" name="seed {}" time="{:.3f}")",
                  xml_text(printable(result.scenario)), result.seed, in_seconds(took));
  if (result.passed()) return opening + "/>\n";
  return fmt::format("{}>\n{}    </testcase>\n", opening, junit_failure(result, replay_command));
}

std::string junit_document(const JunitSuite& suite) {
  const std::string totals = fmt::format(R"(tests="{}" failures="{}" errors="0" time="{:.3f}")",
                                         suite.runs, suite.failures, in_seconds(suite.took));
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
      "<testsuites {0}>\n"
      "  <testsuite name=\"reprise sim\" {0}>\n"
      "{1}"
      "  </testsuite>\n"
      "</testsuites>\n",
      totals, suite.cases);
}

}  // namespace reprise::sim
