// Whether transactions are all or nothing, and pipelines exactly once.
#include <algorithm>
#include <map>
#include <utility>

#include <fmt/core.h>

#include "sim/check/checkers.hpp"

namespace reprise::sim {
namespace {

// "transaction 3 of producer 0"
std::string describe_transaction(const History& history, TransactionId id) {
  return fmt::format("transaction {} of {}", id,
                     history.name_of_producer(history.transaction(id).producer));
}

Event describe_ending(const History& history, TransactionId id) {
  const Transaction& transaction = history.transaction(id);
  const std::string name = describe_transaction(history, id);
  if (transaction.committed_at) return {*transaction.committed_at, name + " is committed"};
  if (!transaction.commit_asked_at) return {transaction.began, name + " begins, and never commits"};
  return {*transaction.commit_asked_at, name + " asks to commit, and never learns whether it did"};
}

struct Delivered {
  std::string reader;
  bool is_read_committed = false;
  Time at{};
};

void check_delivery(const LogView& view, const std::vector<Entry>& entries,
                    const Delivered& delivered, Findings& findings) {
  for (const Entry& entry : entries) {
    const Send* send = view.history.find(entry.record);
    if (send == nullptr || !send->transaction.known()) continue;
    const std::optional<Time> asked = view.history.transaction(send->transaction).commit_asked_at;
    const bool is_aborted = view.fates.of(send->transaction) == Fate::aborted;
    if (!is_aborted && (!delivered.is_read_committed || asked <= delivered.at)) continue;

    const std::string text =
        fmt::format("{} receives offset {} of {}", delivered.reader, entry.offset, view.name);
    findings.add({AnomalyKind::aborted_read,
                  1,
                  fmt::format("{}, though {} {}", text,
                              describe_transaction(view.history, send->transaction),
                              is_aborted ? "does not commit" : "is still open"),
                  {describe_ending(view.history, send->transaction), {delivered.at, text}}});
  }
}

// What read_committed readers found of one committed transaction at the end.
struct Remains {
  std::optional<Event> shown;
  std::optional<Event> hidden;
};

void gather_remains(const LogView& view, std::map<TransactionId, Remains>& remains) {
  for (const ReadBack& read : view.log.committed_reads) {
    for (const Placement& placement : view.placements()) {
      const TransactionId id = view.history.find(placement.record)->transaction;
      if (!id.known() || view.fates.of(id) != Fate::committed) continue;
      const bool is_shown = has_placement(read, placement);
      const bool is_gone = placement.undone || placement.offset < read.start ||
                           view.may_be_compacted(placement, read.at);
      std::optional<Event>& evidence = is_shown ? remains[id].shown : remains[id].hidden;
      if (evidence || (!is_shown && is_gone)) continue;
      evidence =
          Event{read.at, fmt::format("{} {} offset {} of {}", read.from,
                                     is_shown ? "shows" : "hides", placement.offset, view.name)};
    }
  }
}

// What each input record became, in transactions that may have committed.
using Outputs = std::map<RecordId, std::vector<RecordId>>;

Outputs outputs_of(const LogView& view, const Subscription& pipeline) {
  const History& history = view.history;
  Outputs outputs;
  for (RecordId id{0}; const Send* send = history.find(id); id = id.next()) {
    if (!send->source.known() || view.fates.of(id) == Fate::aborted) continue;
    const std::string name = history.name_of_producer(send->producer);
    const auto sender = std::ranges::find(history.subscriptions, name, &Subscription::reader);
    if (sender->group == pipeline.group) outputs[send->source].push_back(id);
  }
  return outputs;
}

void check_output_count(const LogView& view, const Subscription& pipeline, const Placement& input,
                        std::vector<RecordId> outputs, Findings& findings) {
  std::erase_if(outputs, [&](RecordId id) { return view.fates.of(id) != Fate::committed; });
  if (outputs.size() < 2) return;
  Anomaly anomaly{AnomalyKind::duplicate, 1,
                  fmt::format("{} wrote offset {} of {} to {} {} times", pipeline.party(),
                              input.offset, view.name, pipeline.output, outputs.size())};
  for (const RecordId output : outputs) {
    anomaly.moments.push_back(
        describe_ending(view.history, view.history.find(output)->transaction));
  }
  findings.add(std::move(anomaly));
}

}  // namespace

void check_isolation(const LogView& view, Findings& findings) {
  const std::vector<Subscription>& subscriptions = view.history.subscriptions;
  for (const Reading& reading : view.log.readings) {
    const bool consumes =
        std::ranges::count(subscriptions, reading.reader, &Subscription::reader) > 0;
    if (!consumes && !reading.is_read_committed) continue;
    for (const Poll& poll : reading.polls) {
      check_delivery(view, poll.entries, {reading.reader, reading.is_read_committed, poll.at},
                     findings);
    }
  }
  for (const ReadBack& read : view.log.committed_reads) {
    check_delivery(view, read.entries, {"a reader at " + read.from, true, read.at}, findings);
  }
}

void check_atomicity(const History& history, std::span<const LogView> views, Findings& findings) {
  std::map<TransactionId, Remains> remains;
  for (const LogView& view : views) gather_remains(view, remains);
  for (const auto& [id, found] : remains) {
    if (!found.hidden) continue;
    const std::string name = describe_transaction(history, id);
    const bool is_lost = !found.shown && history.transaction(id).committed_at;
    Anomaly anomaly{
        is_lost ? AnomalyKind::lost_commit : AnomalyKind::torn_transaction,
        1,
        fmt::format("{} is {}: {}", name, is_lost ? "committed, yet not to be read" : "torn",
                    found.hidden->text),
        {describe_ending(history, id), *found.hidden}};
    if (found.shown) anomaly.moments.push_back(*found.shown);
    findings.add(std::move(anomaly));
  }
}

void check_pipelines(const LogView& view, Findings& findings) {
  for (const Subscription* pipeline : view.subscriptions()) {
    if (pipeline->output.empty()) continue;
    Outputs outputs = outputs_of(view, *pipeline);
    std::set<RecordId> processed;
    for (const auto& [input, made] : outputs) processed.insert(input);
    report_unprocessed(view, *pipeline, processed, findings);
    for (const Placement& input : view.placements()) {
      if (input.undone) continue;
      check_output_count(view, *pipeline, input, std::move(outputs[input.record]), findings);
    }
  }
}

}  // namespace reprise::sim
