// soak_judge TESTIMONY...: the status is 1 if the checkers find an anomaly, or nothing was written.
#include <fmt/format.h>

#include "sim/check/checkers.hpp"
#include "tests/process/child.hpp"
#include "tests/soak/testimony.hpp"

// NOLINTNEXTLINE(bugprone-exception-escape): testimony that makes no sense ends it, loudly.
int main(int count, char** words) {
  using namespace reprise;
  std::vector<soak::Testimony> testimonies;
  for (const std::filesystem::path path : std::span{words + 1, words + count}) {
    testimonies.push_back({path.stem(), process::read_file(path)});
  }
  const sim::History history = soak::history_of(testimonies);
  const auto acknowledged =
      std::ranges::count(history.sends, sim::Outcome::acknowledged, &sim::Send::outcome);
  const std::vector<sim::Anomaly> anomalies = sim::check(history);
  fmt::print("{} records sent, {} acknowledged, {} anomalies\n", history.sends.size(), acknowledged,
             anomalies.size());
  for (const sim::Anomaly& one : anomalies) fmt::print("{}: {}\n", name_of(one.kind), one.detail);
  return acknowledged > 0 && anomalies.empty() ? 0 : 1;
}
