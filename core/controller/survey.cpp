#include "core/controller/survey.hpp"

#include <tuple>

#include "core/controller/decide.hpp"
#include "core/metadata/topic_settings.hpp"

namespace reprise {
namespace {

constexpr std::chrono::seconds patience_with_others{1};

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

bool is_blank(const LogEnd& log, const PartitionState& state) {
  return log.condition != LogCondition::unusable && log.end <= state.deleted_below;
}

std::string name_in(const Image& image, const PartitionId& id) {
  return to_string(TopicPartition{image.topic(id.topic)->name, id.index});
}

}  // namespace

Survey::Questions Survey::questions(const std::set<PartitionId>& leaderless) {
  replies_.clear();
  std::erase_if(patience_,
                [&](const auto& entry) { return !leaderless.contains(entry.first.first); });
  Questions questions;
  for (const PartitionId& id : leaderless) {
    const PartitionState& state = *grounds_.image.partition(id);
    if (clean_candidates(state).empty() && !allows_unclean(id)) continue;
    for (const NodeId broker : live_among(grounds_.image, state.replicas)) {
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
                             const LogEndsRequest::Response& response, Instant now) {
  Outcome outcome;
  if (response.ends.size() != request.partitions.size()) return outcome;
  Draft draft{grounds_};
  for (std::size_t i = 0; i < response.ends.size(); ++i) {
    const auto& [id, leader_epoch] = request.partitions[i];
    if (!is_an_answer(response.ends[i])) continue;
    replies_[{id, broker}] = {leader_epoch, response.broker_epoch, response.ends[i]};
    count(id, now, draft, outcome.warnings);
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

std::optional<LogEnd> Survey::answer_of(const PartitionId& id, NodeId broker) const {
  const auto found = replies_.find({id, broker});
  const BrokerImage& life = *grounds_.image.broker(broker);
  if (found == replies_.end() || !life.is_live()) return std::nullopt;
  const Reply& reply = found->second;
  if (reply.leader_epoch != grounds_.image.partition(id)->leader_epoch ||
      reply.broker_epoch != life.epoch) {
    grounds_.probes.reached("controller-drops-outdated-log-end");
    return std::nullopt;
  }
  return reply.log;
}

std::optional<Survey::Candidate> Survey::best_of(const PartitionId& id, const NodeList& brokers,
                                                 Vote vote) const {
  const auto merit = [&](const LogEnd& log) {
    return std::pair{vote == Vote::unclean && offers_records(log), height_of(log)};
  };
  std::optional<Candidate> best;
  for (const NodeId broker : grounds_.image.partition(id)->replicas) {
    if (!is_among(broker, brokers)) continue;
    const std::optional<LogEnd> log = answer_of(id, broker);
    if (!log) return std::nullopt;
    if (!best || merit(*log) > merit(best->log)) best = Candidate{broker, *log};
  }
  return best;
}

// Another replica would cut its log to the winner's. It leads instead if it provably holds all that
// the winner does, and more. A later epoch proves nothing: that log may have parted ways earlier.
// Empty while an answer is awaited.
std::optional<NodeId> Survey::fullest_copy_of(const PartitionId& id, const Candidate& winner,
                                              Instant now) {
  const PartitionState& state = *grounds_.image.partition(id);
  const bool has_nothing = is_blank(winner.log, state);
  const Instant patience_ends =
      patience_.try_emplace({id, state.leader_epoch}, now + patience_with_others).first->second;

  Candidate best = winner;
  for (const NodeId broker : without(state.replicas, state.last_eligible)) {
    const std::optional<LogEnd> log = answer_of(id, broker);
    if (!log) {
      const bool may_yet_answer = grounds_.image.broker(broker)->is_live() && now < patience_ends;
      if (has_nothing || may_yet_answer) return std::nullopt;
      continue;
    }
    const bool shares_epoch = log->last_epoch.known() && log->last_epoch == winner.log.last_epoch;
    const bool extends = (has_nothing || shares_epoch) && log->end > winner.log.end;
    if (!extends || log->condition == LogCondition::unusable) continue;
    if (best.broker == winner.broker || height_of(*log) > height_of(best.log)) {
      best = {broker, *log};
    }
  }
  if (best.broker != winner.broker) grounds_.probes.reached("controller-elects-fuller-copy");
  return best.broker;
}

void Survey::count(const PartitionId& id, Instant now, Draft& draft,
                   std::vector<std::string>& warnings) {
  const PartitionState* current = grounds_.image.partition(id);
  if (current == nullptr || current->leader.known()) return;
  const auto stay_offline = [&](std::string_view reason) {
    warnings.push_back(
        fmt::format("{} stays offline: {}. An unclean election would bring it back, perhaps "
                    "without some records",
                    name_in(grounds_.image, id), reason));
  };

  const std::optional<Candidate> clean = best_of(id, clean_candidates(*current), Vote::clean);
  if (clean && clean->log.condition != LogCondition::unusable) {
    if (const std::optional<NodeId> leader = fullest_copy_of(id, *clean, now)) {
      grounds_.probes.reached("controller-elects-longest-log");
      draft.revise(id, [&](const PartitionId&, PartitionState& state) {
        state.leader = *leader;
        join_isr(state, *leader);
      });
      return;
    }
    const bool all_are_live = live_among(grounds_.image, current->replicas) == current->replicas;
    if (all_are_live || !is_blank(clean->log, *current)) return;
    if (!allows_unclean(id)) {
      return stay_offline("its last eligible replicas are empty, and one that is away may not be");
    }
  }

  if (!allows_unclean(id)) {
    if (!clean) return;
    grounds_.probes.reached("controller-finds-longest-log-unusable");
    return stay_offline(fmt::format("its longest log, on broker {}, is damaged", clean->broker));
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
