#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>

#include <fmt/format.h>

#include "core/base/text.hpp"
#include "sim/check/log_view.hpp"
#include "sim/kit/outcome_parts.hpp"
#include "sim/report/html_report.hpp"
#include "sim/report/text_report.hpp"
#include "sim/scenario/story.hpp"
#include "sim/scenario/words.hpp"

namespace reprise::testkit::inline v1 {
namespace {

std::string as_lines(const std::vector<sim::Event>& story) {
  std::string text;
  for (const std::string& line : sim::lines_of(story)) text += line + '\n';
  return text;
}

std::string how_to_replay(const Outcome::Parts& parts) {
  std::ostringstream text;
  text << (parts.was_steered ? "the same test with this Plan" : "testkit::run with this Plan")
       << ":\n"
       << parts.plan;
  return text.str();
}

std::string page_of(const Outcome::Parts& parts, const std::vector<sim::Finding>& findings) {
  sim::RunResult result = parts.result;
  result.findings = findings;
  return sim::html_report_of(sim::trace_of(result, "", parts.log, how_to_replay(parts)));
}

// Shrinking ends on the smallest failure, so that is the page which stays.
std::string leave_report(const Outcome::Parts& parts, const std::vector<sim::Finding>& findings) {
  const char* path = std::getenv("REPRISE_REPORT");
  if (path == nullptr) return "REPRISE_REPORT=run.html draws it";
  std::ofstream file{path};
  file << page_of(parts, findings) << std::flush;
  return fmt::format("{} {}", file ? "it is drawn in" : "cannot write", quote(path));
}

std::optional<std::string> complaint_about(const Outcome::Parts& parts,
                                           const std::vector<sim::Finding>& findings,
                                           const std::optional<std::string>& flaw) {
  if (findings.empty() && !flaw) return std::nullopt;
  std::string text;
  for (const sim::Finding& finding : findings) {
    text += fmt::format("{}\n{}", sim::headline_of(finding), as_lines(finding.story));
  }
  if (flaw) text += printable(*flaw) + '\n';
  if (findings.empty()) text += as_lines(parts.result.history.events);
  return fmt::format("{}replay: {}\n{}\n", text, how_to_replay(parts),
                     leave_report(parts, findings));
}

const std::vector<sim::StoredRecord>& contents_of(const Outcome::Parts& parts,
                                                  const std::string& topic) {
  static const std::vector<sim::StoredRecord> unreadable;
  if (std::ranges::count(parts.plan.topics, topic, &NewTopic::name) == 0) {
    throw std::invalid_argument{quote(topic) + " is not among the Plan's topics"};
  }
  const auto found = parts.result.history.contents.find(topic);
  return found == parts.result.history.contents.end() ? unreadable : found->second;
}

}  // namespace

std::vector<ConsumerRecord> Outcome::records(const std::string& topic) const {
  std::vector<ConsumerRecord> all;
  for (const sim::StoredRecord& one : contents_of(*parts_, topic)) {
    all.push_back(
        {{topic, one.partition}, one.offset.value, one.timestamp.value, one.key, one.value});
    for (const auto& [name, value] : one.headers) all.back().headers.push_back({name, value});
  }
  return all;
}

std::int64_t Outcome::faults() const {
  return parts_->result.faults;
}

std::uint64_t Outcome::trace_hash() const {
  return parts_->result.trace_hash;
}

std::string Outcome::story() const {
  return as_lines(parts_->result.history.events);
}

std::string Outcome::html_report() const {
  return page_of(*parts_, parts_->result.findings);
}

std::optional<std::string> Outcome::check() const {
  return complaint_about(*parts_, parts_->result.findings, std::nullopt);
}

std::optional<std::string> Outcome::check(const std::string& kind, const std::string& from,
                                          const std::string& to, const std::string& by) const {
  const Result<std::size_t> guarantee = sim::find_word(kind, sim::guarantee_names, "kind of check");
  if (!guarantee) throw std::invalid_argument{guarantee.error().message};
  const sim::DeliveryCheck delivery{static_cast<sim::Guarantee>(*guarantee), from, to, by};
  if (!delivery.has_valid_mark() || from == to) {
    throw std::invalid_argument{"a check is of two topics, by key, value or header:NAME"};
  }
  for (const std::string& topic : {from, to}) contents_of(*parts_, topic);

  const sim::History& history = parts_->result.history;
  sim::Findings found;
  const std::optional<std::string> flaw = sim::check_delivery(delivery, history, found);
  std::vector<sim::Finding> findings = parts_->result.findings;
  for (const sim::Anomaly& anomaly : found.anomalies()) {
    findings.push_back({anomaly, false, sim::tell_story(anomaly, history)});
  }
  return complaint_about(*parts_, findings, flaw);
}

std::ostream& operator<<(std::ostream& out, const Outcome& outcome) {
  return out << "a run with " << sim::count_of(outcome.faults(), "fault");
}

}  // namespace reprise::testkit::inline v1
