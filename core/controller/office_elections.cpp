#include "core/controller/decide.hpp"
#include "core/controller/office.hpp"
#include "core/env/scope.hpp"
#include "core/env/wait.hpp"

namespace reprise {
namespace {

constexpr std::chrono::milliseconds log_ends_timeout{2000};
constexpr std::chrono::milliseconds unclean_election_timeout{3000};

// Stands for as long as an operator waits.
class UncleanDemand {
 public:
  UncleanDemand(std::multiset<PartitionId>& demands, const PartitionId& id)
      : demands_(demands), place_(demands.insert(id)) {}
  UncleanDemand(const UncleanDemand&) = delete;
  UncleanDemand& operator=(const UncleanDemand&) = delete;
  ~UncleanDemand() { demands_.erase(place_); }

 private:
  std::multiset<PartitionId>& demands_;
  std::multiset<PartitionId>::iterator place_;
};

}  // namespace

void Office::rebalance_periodically() {
  for (auto pause = settings_.rebalance_interval;;) {
    sleep_until(env_, env_.clock.after(pause));
    const Decision moves = rebalance(grounds_);
    if (!moves.empty() && propose(moves)) {
      env_.probes.reached("controller-rebalances");
      env_.log.info("partitions that return to their preferred leaders: {}", moves.size());
    }
    pause = settings_.rebalance_interval;
    const bool has_more = moves.size() == most_partitions_in_a_round;
    if (has_more) pause = std::min(pause, settings_.heartbeat_interval);
  }
}

// A broker may need a moment to reach the epoch that it is asked about, so the first repeats come
// quickly.
void Office::fill_vacancies() {
  constexpr std::chrono::milliseconds shortest_pause{1};
  for (auto pause = shortest_pause;; pause = std::min(2 * pause, settings_.heartbeat_interval)) {
    if (leaderless_.empty()) {
      links_.clear();
      warned_.clear();
      wait(env_, changed_, [&] { return !leaderless_.empty(); });
    }
    if (std::exchange(survey_is_due_, false)) pause = shortest_pause;
    if (wait_until_all_is_committed()) survey_logs();
    wait_until(env_, changed_, env_.clock.after(pause), [&] { return survey_is_due_; });
  }
}

void Office::call_survey() {
  survey_is_due_ = true;
  changed_.notify();
}

void Office::survey_logs() {
  const auto ask = [&](NodeId broker, const std::vector<LogEndsRequest>& batches) {
    const std::optional<PeerLink> link = link_to(broker);
    if (!link) return;
    for (const LogEndsRequest& request : batches) {
      const auto response = link->call(request, env_.clock.after(log_ends_timeout));
      if (!response) return;
      const Survey::Outcome outcome = survey_.hear(broker, request, *response, env_.clock.now());
      if (!propose(outcome.decision)) return;
      for (const std::string& warning : outcome.warnings) {
        if (warned_.insert(warning).second) env_.log.warning("{}", warning);
      }
    }
  };

  const Survey::Questions questions = survey_.questions(leaderless_);
  Scope askers{env_};
  for (const auto& asked : questions) askers.spawn([&] { ask(asked.first, asked.second); });
  askers.join();
}

std::optional<PeerLink> Office::link_to(NodeId broker) {
  if (image_.broker(broker) == nullptr) return std::nullopt;
  const std::optional<Address> address = image_.broker(broker)->peer_address();
  if (!address && broker != peers_.self()) return std::nullopt;
  const PeerAddress peer{broker, address.value_or(Address{})};
  const auto known = links_.find(broker);
  if (known != links_.end() && known->second.peer() == peer) return known->second;
  return links_.insert_or_assign(broker, peers_.link_to(peer, PeerRole::broker)).first->second;
}

Result<void> Office::elect_unclean(const TopicPartition& name) {
  const PartitionId id = TRY(partition_named(image_, name));
  const UncleanDemand demand{unclean_demanded_, id};
  call_survey();
  wait_until(env_, changed_, env_.clock.after(unclean_election_timeout),
             [&] { return !leaderless_.contains(id) || !is_held(); });
  if (!leaderless_.contains(id)) return {};
  return fail(ErrorCode::eligible_leaders_not_available,
              "not every running replica of {} has said what it holds", to_string(name));
}

}  // namespace reprise
