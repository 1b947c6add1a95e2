#include "sim/inquiry/answer_report.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "core/base/text.hpp"
#include "sim/check/log_view.hpp"

namespace reprise::sim {
namespace {

constexpr std::array table_columns{Harm::lost, Harm::doubled, Harm::reordered, Harm::reprocessed};

double stall_seconds(const ClassAnswer& answer) {
  return std::chrono::duration<double>{answer.longest_stall}.count();
}

std::vector<std::string> cure_lines(const Counterexample& counterexample) {
  std::vector<std::string> lines;
  lines.reserve(counterexample.cure.size());
  for (const SafeChoice& choice : counterexample.cure) lines.push_back(to_string(choice));
  return lines;
}

std::string table_of(const Answer& answer) {
  std::string table = fmt::format("{:<20}", "fault");
  for (const Harm harm : table_columns) table += fmt::format("{:<13}", name_of(harm));
  table += "writes stall\n";
  for (const ClassAnswer& row : answer.classes) {
    table += fmt::format("{:<20}", row.fault_class->name);
    for (const Harm harm : table_columns) {
      const auto found = std::ranges::find(row.found, harm, &Counterexample::harm);
      const bool is_found = found != row.found.end();
      table +=
          fmt::format("{:<13}", is_found ? fmt::format("YES, in {}", found->runs) : "none found");
    }
    table += fmt::format("up to {:.1f}s\n", stall_seconds(row));
  }
  return table + fmt::format("\nEach row is {}. \"None found\" is no proof.\n",
                             count_of(answer.runs_a_class, "run"));
}

std::string cure_sentence(const Counterexample& counterexample, std::int64_t runs) {
  if (!counterexample.cure.empty()) {
    return fmt::format("{} (then none in {})", fmt::join(cure_lines(counterexample), ", "),
                       count_of(runs, "run"));
  }
  if (counterexample.harm != Harm::reprocessed) return "no setting was found that prevents it";
  return "no setting; make the work idempotent, or commit its offsets in a transaction";
}

}  // namespace

std::string file_name_of(const ClassAnswer& answer, const Counterexample& counterexample) {
  return fmt::format("{}-{}.toml", answer.fault_class->name, name_of(counterexample.harm));
}

std::string answer_as_text(const Answer& answer, const ReplayOf& replay_of) {
  std::string text = table_of(answer);
  for (const ClassAnswer& row : answer.classes) {
    for (const Counterexample& one : row.found) {
      text += fmt::format("\n{}, {}: {}\n", row.fault_class->name, name_of(one.harm),
                          row.fault_class->meaning);
      text += fmt::format("  found:  {}\n", printable(one.written.headline));
      text += fmt::format("  cure:   {}\n", cure_sentence(one, answer.runs_a_class));
      text += fmt::format("  replay: {}\n", printable(replay_of(file_name_of(row, one))));
    }
  }
  if (!answer.unmodelled.empty()) text += "\nNot modelled:\n";
  for (const std::string& name : answer.unmodelled) text += fmt::format("  {}\n", printable(name));
  return text;
}

std::string answer_as_json(const Answer& answer, const ReplayOf& replay_of) {
  using Json = nlohmann::ordered_json;
  Json rows = Json::array();
  for (const ClassAnswer& row : answer.classes) {
    Json found = Json::array();
    for (const Counterexample& one : row.found) {
      found.push_back({{"harm", name_of(one.harm)},
                       {"runs", one.runs},
                       {"anomaly", one.written.headline},
                       {"cure", cure_lines(one)},
                       {"file", file_name_of(row, one)},
                       {"replay", replay_of(file_name_of(row, one))}});
    }
    rows.push_back({{"fault", row.fault_class->name},
                    {"runs", answer.runs_a_class},
                    {"longest_stall_seconds", stall_seconds(row)},
                    {"found", found}});
  }
  const Json whole{{"faults", rows}, {"unmodelled", answer.unmodelled}};
  return whole.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace reprise::sim
