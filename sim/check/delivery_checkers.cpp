#include "sim/check/delivery_checkers.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include <fmt/format.h>

#include "core/base/text.hpp"

namespace reprise::sim {
namespace {

std::optional<std::string> mark_of(const StoredRecord& record, const DeliveryCheck& check) {
  const std::optional<std::string> header = check.header();
  if (!header) return check.by == "key" ? record.key : record.value;
  for (const auto& [name, value] : record.headers) {
    if (name == *header) return value;
  }
  return std::nullopt;
}

bool stops_an_app(const Strike& strike) {
  constexpr auto kinds =
      std::to_array<std::string_view>({"crash", "power-loss", "stop", "wipe", "pause"});
  const auto is_app = [](const std::string& victim) { return victim.starts_with("app"); };
  return std::ranges::count(kinds, strike.kind) > 0 && std::ranges::any_of(strike.victims, is_app);
}

// The first fault that was at work between the two moments; if any stopped an app, of those.
std::string blame(const History& history, Time from, Time until) {
  const Strike* culprit = nullptr;
  for (const Strike& strike : history.strikes) {
    if (strike.until < from || strike.from > until) continue;
    if (culprit == nullptr || (stops_an_app(strike) && !stops_an_app(*culprit))) culprit = &strike;
  }
  if (culprit == nullptr) return "with no fault at work";
  return fmt::format("after the fault at {:.3f}s ({}{}{})",
                     std::chrono::duration<double>{culprit->from}.count(), culprit->kind,
                     culprit->victims.empty() ? "" : ": ", fmt::join(culprit->victims, ", "));
}

// One record of the input, and what was made of it.
struct Passage {
  const StoredRecord* input = nullptr;
  std::string mark;
  std::vector<const StoredRecord*> outputs;  // In the order of time.
  bool shares_mark = false;
};

class DeliveryJudge {
 public:
  DeliveryJudge(const DeliveryCheck& check, const History& history, Findings& findings)
      : check_(check), history_(history), findings_(findings) {}

  std::optional<std::string> judge() {
    for (const std::string& topic : {check_.from, check_.to}) {
      if (!history_.contents.contains(topic)) return topic + " could not be read";
      if (history_.thinned.contains(topic)) {
        return topic + " cannot be checked: retention, a trim or compaction has been at it";
      }
      if (history_.contents.at(topic).empty()) return topic + " is empty, so nothing was checked";
    }
    for (const StoredRecord& record : history_.contents.at(check_.from)) {
      const std::optional<std::string> mark = mark_of(record, check_);
      if (!mark) return fmt::format("{} has no {}", place_of(check_.from, record), noun());
      passages_.push_back({&record, *mark});
    }
    if (const Passage* namesake = find_namesake()) {
      return fmt::format("different records of {} have the {} {}: check by header:id or by value",
                         check_.from, noun(), quote(namesake->mark));
    }
    if (!match_outputs()) {
      return fmt::format("no record of {} has the {} of one in {}", check_.to, noun(), check_.from);
    }
    using enum Guarantee;
    if (check_.kind == exactly_once || check_.kind == at_least_once) find_unprocessed();
    if (check_.kind == exactly_once || check_.kind == at_most_once) find_duplicates();
    if (check_.kind == ordered) find_overtakers();
    return std::nullopt;
  }

 private:
  using Cases = std::vector<const Passage*>;

  // Among such, a loss and a repeat would cancel out. Only the copies of one record may share a
  // mark.
  const Passage* find_namesake() const {
    std::map<std::string_view, const StoredRecord*> firsts;
    for (const Passage& passage : passages_) {
      const StoredRecord& one = *passage.input;
      const StoredRecord& first = *firsts.emplace(passage.mark, &one).first->second;
      const bool is_copy = one.key == first.key && one.value == first.value;
      if (!is_copy || one.headers != first.headers) return &passage;
    }
    return nullptr;
  }

  // Inputs that share a mark take its outputs in turn, and the last gets any that are left.
  bool match_outputs() {
    std::multimap<Time, const StoredRecord*> outputs;
    for (const StoredRecord& record : history_.contents.at(check_.to)) {
      outputs.emplace(record.at, &record);
    }
    std::multimap<std::string_view, Passage*> waiting;
    for (Passage& passage : passages_) waiting.emplace(passage.mark, &passage);
    for (const auto& [mark, passage] : waiting) passage->shares_mark = has_several(waiting, mark);

    bool has_match = false;
    for (const auto& [time, output] : outputs) {
      const std::optional<std::string> mark = mark_of(*output, check_);
      const auto next = mark ? waiting.lower_bound(*mark) : waiting.end();
      if (next == waiting.end() || next->first != *mark) continue;
      has_match = true;
      next->second->outputs.push_back(output);
      if (has_several(waiting, *mark)) waiting.erase(next);
    }
    return has_match;
  }

  static bool has_several(const std::multimap<std::string_view, Passage*>& passages,
                          std::string_view mark) {
    const auto second = std::next(passages.lower_bound(mark));
    return second != passages.end() && second->first == mark;
  }

  void find_unprocessed() {
    const Cases cases = cases_where([](const Passage& one) { return one.outputs.empty(); });
    if (cases.empty()) return;
    const Passage& first = *cases.front();
    const Passage* before = processed_neighbour(first, -1);
    const Passage* after = processed_neighbour(first, 1);
    const Time from = std::max(first.input->at, before ? before->outputs.front()->at : Time{});
    const Time until = after ? std::max(from, after->outputs.front()->at) : Time::max();

    std::vector<Event> moments{tell_input(first)};
    if (before) moments.push_back(tell_output(*before, 0, "the record before it"));
    if (after) moments.push_back(tell_output(*after, 0, "a record after it"));
    if (!after) moments.push_back({Time::max(), fmt::format("it has not reached {}", check_.to)});
    findings_.add({AnomalyKind::unprocessed, std::ssize(cases),
                   fmt::format("{}, {} lacks {} of {}", blame(history_, from, until), check_.to,
                               list_marks(cases), check_.from),
                   std::move(moments)});
  }

  void find_duplicates() {
    const Cases cases = cases_where([](const Passage& one) { return one.outputs.size() > 1; });
    if (cases.empty()) return;
    const Passage& first = *cases.front();
    const std::string cause = blame(history_, first.outputs[0]->at, first.outputs[1]->at);
    findings_.add(
        {AnomalyKind::duplicate,
         std::ssize(cases),
         fmt::format("{}, {} repeats {} of {}", cause, check_.to, list_marks(cases), check_.from),
         {tell_input(first), tell_output(first, 0, "it"), tell_output(first, 1, "a second copy")}});
  }

  // Order is between two partitions, and of first copies. Inputs that share a mark cannot be told
  // apart, and so have none.
  void find_overtakers() {
    std::map<std::pair<std::int32_t, std::int32_t>, const Passage*> furthest;
    std::map<const Passage*, const Passage*> overtaken;
    for (const Passage& passage : passages_) {
      if (passage.outputs.empty() || passage.shares_mark) continue;
      const StoredRecord& output = *passage.outputs.front();
      const Passage*& earlier = furthest[{passage.input->partition, output.partition}];
      if (earlier != nullptr && output.offset < earlier->outputs.front()->offset) {
        overtaken[&passage] = earlier;
      } else {
        earlier = &passage;
      }
    }
    const Cases cases = cases_where([&](const Passage& one) { return overtaken.contains(&one); });
    if (!cases.empty()) report_overtakers(cases, *overtaken.at(cases.front()));
  }

  void report_overtakers(const Cases& cases, const Passage& earlier) {
    const Passage& first = *cases.front();
    const std::string cause = blame(history_, earlier.input->at, earlier.outputs.front()->at);
    findings_.add({AnomalyKind::nonmonotonic_send,
                   std::ssize(cases),
                   fmt::format("{}, {} has {} of {} too early", cause, check_.to, list_marks(cases),
                               check_.from),
                   {tell_input(earlier), tell_input(first), tell_output(first, 0, "the later one"),
                    tell_output(earlier, 0, "the earlier one")}});
  }

  // The earliest first.
  Cases cases_where(std::predicate<const Passage&> auto holds) const {
    Cases cases;
    for (const Passage& passage : passages_) {
      if (holds(passage)) cases.push_back(&passage);
    }
    std::ranges::sort(cases, {}, [](const Passage* one) { return std::pair{one->input->at, one}; });
    return cases;
  }

  const Passage* processed_neighbour(const Passage& passage, std::ptrdiff_t step) const {
    for (std::ptrdiff_t index = &passage - passages_.data() + step;
         index >= 0 && index < std::ssize(passages_); index += step) {
      const Passage& other = passages_[static_cast<std::size_t>(index)];
      if (other.input->partition != passage.input->partition) break;
      if (!other.outputs.empty()) return &other;
    }
    return nullptr;
  }

  std::string noun() const {
    const std::optional<std::string> header = check_.header();
    return header ? quote(*header) + " header" : check_.by;
  }

  std::string list_marks(const Cases& cases) const {
    constexpr std::size_t most_named = 5;
    std::vector<std::string> marks;
    for (const Passage* passage : cases) {
      marks.push_back(marks.size() < most_named ? quote(passage->mark) : "...");
      if (marks.size() > most_named) break;
    }
    return fmt::format("the {}{} {}", noun(), cases.size() > 1 ? "s" : "", fmt::join(marks, ", "));
  }

  static std::string place_of(const std::string& topic, const StoredRecord& record) {
    return fmt::format("offset {} of {}-{}", record.offset, topic, record.partition);
  }

  Event tell_input(const Passage& passage) const {
    return {passage.input->at,
            fmt::format("the {} {} is written at {}", noun(), quote(passage.mark),
                        place_of(check_.from, *passage.input))};
  }

  Event tell_output(const Passage& passage, std::size_t copy, std::string_view subject) const {
    const StoredRecord& output = *passage.outputs[copy];
    return {output.at, fmt::format("{} ({}) comes out at {}", subject, quote(passage.mark),
                                   place_of(check_.to, output))};
  }

  const DeliveryCheck& check_;
  const History& history_;
  Findings& findings_;
  std::vector<Passage> passages_;  // In the order of the input.
};

}  // namespace

std::optional<std::string> DeliveryCheck::header() const {
  constexpr std::string_view prefix = "header:";
  if (!by.starts_with(prefix) || by == prefix) return std::nullopt;
  return by.substr(prefix.size());
}

std::optional<std::string> check_delivery(const DeliveryCheck& check, const History& history,
                                          Findings& findings) {
  return DeliveryJudge{check, history, findings}.judge();
}

}  // namespace reprise::sim
