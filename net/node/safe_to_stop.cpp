#include "net/node/safe_to_stop.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "core/env/wait.hpp"
#include "core/quorum/quorum.hpp"

namespace reprise {
namespace {

// The other nodes that have shown themselves, and were caught up with the metadata.
struct Attendance {
  std::vector<NodeId> nodes;
  std::size_t voters = 0;
};

// By the clock of the quorum's leader, which stamps itself with the present.
Timestamp time_of(const QuorumDescription& quorum) {
  Timestamp latest;
  for (const CopyDescription& voter : quorum.voters) latest = std::max(latest, voter.last_fetch);
  return latest;
}

Attendance attendance_since(Timestamp asked, const QuorumDescription& quorum, NodeId self) {
  Attendance attendance;
  const auto note = [&](const CopyDescription& copy) {
    const NodeId node = copy.who.node;
    if (node == self || (node != quorum.leader && copy.last_caught_up <= asked)) return;
    attendance.nodes.push_back(node);
  };
  std::ranges::for_each(quorum.voters, note);
  attendance.voters = attendance.nodes.size();
  std::ranges::for_each(quorum.observers, note);
  return attendance;
}

// Both are empty if all is well.
std::string quorum_at_risk(const QuorumDescription& quorum, std::size_t others, NodeId self) {
  const auto is_self = [&](const CopyDescription& voter) { return voter.who.node == self; };
  const std::size_t majority = quorum.voters.size() / 2 + 1;
  if (others >= majority || std::ranges::none_of(quorum.voters, is_self)) return {};
  return fmt::format("the quorum would stop: it needs {} of its {} voter(s), and would have {}",
                     majority, quorum.voters.size(), others);
}

std::string partitions_at_risk(const Image& image, const std::vector<NodeId>& others, NodeId self) {
  constexpr std::size_t most_named = 5;
  const auto is_left = [&](NodeId replica) { return is_among(replica, others); };
  std::size_t count = 0;
  std::vector<std::string> named;
  for (const auto& [name, topic] : image.topics()) {
    for (std::size_t index = 0; index < topic.partitions.size(); ++index) {
      const PartitionState& state = topic.partitions[index];
      const std::ptrdiff_t left = std::ranges::count_if(state.isr, is_left);
      if (left >= state.min_isr || !is_among(self, state.isr)) continue;
      if (++count > most_named) continue;
      named.push_back(fmt::format("{}-{} needs {} in sync and would have {}", name, index,
                                  state.min_isr, left));
    }
  }
  if (count == 0) return {};
  return fmt::format("{} partition(s) would stop: {}{}", count, fmt::join(named, ", "),
                     count > most_named ? ", ..." : "");
}

Result<void> judge_stop(const Broker& broker, const QuorumDescription& quorum,
                        const Attendance& attendance) {
  const NodeId self = broker.settings().node_id;
  std::vector<std::string> risks{quorum_at_risk(quorum, attendance.voters, self),
                                 partitions_at_risk(broker.image(), attendance.nodes, self)};
  std::erase(risks, "");
  if (risks.empty()) return {};
  return fail(ErrorCode::not_enough_replicas, "{}", fmt::join(risks, "; "));
}

// The best that waiting could bring. A voter whose broker is down is not waited for.
Attendance full_attendance(const Broker& broker, const QuorumDescription& quorum) {
  const NodeId self = broker.settings().node_id;
  Attendance attendance;
  for (const CopyDescription& voter : quorum.voters) {
    const BrokerImage* its_broker = broker.image().broker(voter.who.node);
    const bool is_down = its_broker != nullptr && !its_broker->is_live();
    if (voter.who.node != self && !is_down) ++attendance.voters;
  }
  for (const auto& [id, other] : broker.image().brokers()) {
    if (id != self) attendance.nodes.push_back(id);
  }
  return attendance;
}

// With an image that is no older.
Result<QuorumDescription> describe_present(const Env& env, Broker& broker) {
  const Instant deadline = env.clock.after(broker.settings().quorum_request_timeout);
  Result<QuorumDescription> quorum = broker.quorum().describe(deadline);
  if (!quorum) {
    return fail(quorum.code(), "cannot tell, as the quorum does not answer: {}",
                quorum.error().message);
  }
  const auto has_caught_up = [&] { return broker.image_end() >= quorum->committed; };
  if (wait_until(env, broker.changed(), deadline, has_caught_up)) return quorum;
  return fail(ErrorCode::request_timed_out, "cannot tell, as this node's metadata is behind");
}

}  // namespace

Result<void> check_safe_to_stop(const Env& env, Broker& broker) {
  const NodeId self = broker.settings().node_id;
  const Instant deadline = env.clock.after(broker.settings().quorum_fetch_timeout);
  const QuorumDescription first = TRY(describe_present(env, broker));
  TRY(judge_stop(broker, first, full_attendance(broker, first)));

  for (QuorumDescription quorum = first; quorum.epoch == first.epoch;) {
    Result<void> verdict =
        judge_stop(broker, quorum, attendance_since(time_of(first), quorum, self));
    if (verdict || env.clock.now() >= deadline) return verdict;
    sleep_for(env, std::chrono::milliseconds{100});
    quorum = TRY(describe_present(env, broker));
  }
  return fail(ErrorCode::not_controller, "cannot tell, as the quorum has just changed its leader");
}

}  // namespace reprise
