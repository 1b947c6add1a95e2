#include "core/controller/survey.hpp"

#include <tuple>

#include "core/controller/decide.hpp"
#include "core/metadata/topic_settings.hpp"

namespace reprise {
namespace {

bool is_an_answer(const LogEnd& log) {
  return log.condition == LogCondition::sound || log.condition == LogCondition::flawed ||
         log.condition == LogCondition::unusable;
}

// Every last eligible log once began with all committed records, and is a beginning of what it was.
// So if any of them still holds those records, the highest does.
auto height_of(const LogEnd& log) {
  return std::tuple{log.last_epoch, log.end, -static_cast<int>(log.condition)};
}

// When records will be lost anyway, a log that can be read is worth more than one that was longer.
bool offers_records(const LogEnd& log) {
  return log.condition != LogCondition::unusable && log.end > Offset{0};
}

std::string name_in(const Image& image, const PartitionId& id) {
  return to_string(TopicPartition{image.topic(id.topic)->name, id.index});
}

}  // namespace

Survey::Questions Survey::questions(const std::set<PartitionId>& leaderless) const {
  Questions questions;
  for (const PartitionId& id : leaderless) {
    const PartitionState& state = *grounds_.image.partition(id);
    const NodeList asked =
        allows_unclean(id) ? live_among(grounds_.image, state.replicas) : clean_candidates(state);
    for (const NodeId broker : asked) {
      std::vector<LogEndsRequest>& batches = questions[broker];
      if (batches.empty() || batches.back().partitions.size() == most_partitions_in_a_round) {
        batches.emplace_back();
      }
      batches.back().partitions.push_back({id, state.leader_epoch});
    }
  }
  return questions;
}

Survey::Outcome Survey::hear(NodeId broker, const LogEndsRequest& request,
                             const LogEndsRequest::Response& response) {
  Outcome outcome;
  if (response.ends.size() != request.partitions.size()) return outcome;
  Draft draft{grounds_};
  for (std::size_t i = 0; i < response.ends.size(); ++i) {
    const auto& [id, leader_epoch] = request.partitions[i];
    if (!is_an_answer(response.ends[i])) continue;
    replies_[{id, broker}] = {leader_epoch, response.broker_epoch, response.ends[i]};
    count(id, draft, outcome.warnings);
  }
  outcome.decision = draft.finish();
  return outcome;
}

// Whoever is missing might be the only one with everything.
NodeList Survey::clean_candidates(const PartitionState& state) const {
  if (!state.isr.empty() || !state.eligible.empty()) return {};
  NodeList live = live_among(grounds_.image, state.last_eligible);
  return live.size() == state.last_eligible.size() ? live : NodeList{};
}

bool Survey::allows_unclean(const PartitionId& id) const {
  if (demanded_.contains(id)) return true;
  const SettingValues none;
  const SettingLayers layers{grounds_.image.topic(id.topic)->settings, none,
                             grounds_.image.broker_settings({}), grounds_.file};
  const auto allowed =
      strongest_value(*find_topic_setting("unclean.leader.election.enable"), layers);
  return allowed && allowed->value == "true";
}

std::optional<Survey::Candidate> Survey::best_of(const PartitionId& id, const NodeList& brokers,
                                                 Vote vote) const {
  const auto merit = [&](const LogEnd& log) {
    return std::pair{vote == Vote::unclean && offers_records(log), height_of(log)};
  };
  const PartitionState& state = *grounds_.image.partition(id);
  std::optional<Candidate> best;
  for (const NodeId broker : state.replicas) {
    if (!is_among(broker, brokers)) continue;
    const auto found = replies_.find({id, broker});
    if (found == replies_.end()) return std::nullopt;
    const Reply& reply = found->second;
    if (reply.leader_epoch != state.leader_epoch ||
        reply.broker_epoch != grounds_.image.broker(broker)->epoch) {
      grounds_.probes.reached("controller-drops-outdated-log-end");
      return std::nullopt;
    }
    if (!best || merit(reply.log) > merit(best->log)) best = Candidate{broker, reply.log};
  }
  return best;
}

void Survey::count(const PartitionId& id, Draft& draft, std::vector<std::string>& warnings) const {
  const PartitionState* current = grounds_.image.partition(id);
  if (current == nullptr || current->leader.known()) return;

  const std::optional<Candidate> clean = best_of(id, clean_candidates(*current), Vote::clean);
  if (clean && clean->log.condition != LogCondition::unusable) {
    grounds_.probes.reached("controller-elects-longest-log");
    draft.revise(id, [&](const PartitionId&, PartitionState& state) {
      state.leader = clean->broker;
      join_isr(state, clean->broker);
    });
    return;
  }

  if (!allows_unclean(id)) {
    if (!clean) return;
    grounds_.probes.reached("controller-finds-longest-log-unusable");
    warnings.push_back(fmt::format(
        "{} stays offline: its longest log, on broker {}, is damaged. An unclean election would "
        "bring it back, at the price of records",
        name_in(grounds_.image, id), clean->broker));
    return;
  }

  const auto unclean = best_of(id, live_among(grounds_.image, current->replicas), Vote::unclean);
  if (!unclean) return;
  grounds_.probes.reached("controller-elects-unclean");
  warnings.push_back(fmt::format("broker {} leads {} by an unclean election: records may be lost",
                                 unclean->broker, name_in(grounds_.image, id)));
  draft.revise(id, [&](const PartitionId&, PartitionState& state) {
    state.leader = unclean->broker;
    state.isr = {unclean->broker};
    state.eligible.clear();
    state.last_eligible.clear();
  });
}

}  // namespace reprise
