#include <algorithm>
#include <set>

#include "core/env/wait.hpp"
#include "core/group/groups.hpp"
#include "core/replica/watermarks.hpp"
#include "net/metrics/reports.hpp"

namespace reprise::metrics {
namespace {

constexpr Metric group_members{"kafka_consumergroup_members", "gauge", "The group's members."};
constexpr Metric group_offset{"kafka_consumergroup_current_offset", "gauge",
                              "The offset that the group has committed."};
constexpr Metric group_lag{"kafka_consumergroup_lag", "gauge",
                           "How far the high watermark is ahead of that."};

using Watermarks = std::map<TopicPartition, Offset>;

// For one leader.
struct Question {
  PeerAddress leader;
  std::vector<TopicPartition> names;
  WatermarksRequest request;
};

std::vector<Question> questions_about(const std::vector<GroupProgress>& groups,
                                      const Image& image) {
  std::set<TopicPartition> wanted;
  for (const GroupProgress& group : groups) {
    for (const auto& [name, offset] : group.offsets) wanted.insert(name);
  }
  std::vector<Question> questions;
  for (const TopicPartition& name : wanted) {
    const TopicImage* topic = image.topic(name.topic);
    const PartitionState* state = topic != nullptr ? topic->partition(name.partition) : nullptr;
    const BrokerImage* leader = state != nullptr ? image.broker(state->leader) : nullptr;
    if (leader == nullptr || !leader->peer_address()) continue;

    auto question = std::ranges::find(questions, leader->id,
                                      [](const Question& one) { return one.leader.node; });
    if (question == questions.end()) {
      question = questions.insert(question, Question{{leader->id, *leader->peer_address()}});
    }
    question->names.push_back(name);
    question->request.partitions.push_back({topic->id, name.partition});
  }
  return questions;
}

// A leader that does not answer in time costs only the lag in its own partitions.
Watermarks ask_leaders(const Env& env, Peers& peers, const std::vector<Question>& questions) {
  const Instant deadline = env.clock.after(std::chrono::seconds{2});
  Watermarks watermarks;
  const auto ask = [&](std::size_t i) -> Result<void> {
    const Question& question = questions[i];
    const PeerLink link = peers.link_to(question.leader, PeerRole::broker);
    const auto answer = link.call(question.request, deadline);
    if (!answer || answer->high_watermarks.size() != question.names.size()) return {};
    for (std::size_t k = 0; k < question.names.size(); ++k) {
      const Offset watermark = answer->high_watermarks[k];
      if (watermark.known()) watermarks.emplace(question.names[k], watermark);
    }
    return {};
  };
  run_concurrently(env, questions.size(), ask).value();
  return watermarks;
}

void report_group(Page& page, const GroupProgress& group, const Watermarks& watermarks) {
  const Labels of_group{{"consumergroup", group.id}};
  page.add(group_members, static_cast<std::int64_t>(group.members), of_group);
  for (const auto& [name, offset] : group.offsets) {
    if (!offset.known()) continue;
    const Labels labels =
        of_group.with({"topic", name.topic}).with({"partition", std::to_string(name.partition)});
    page.add(group_offset, offset.value, labels);
    const auto watermark = watermarks.find(name);
    if (watermark == watermarks.end()) continue;
    page.add(group_lag, std::max<std::int64_t>(watermark->second - offset, 0), labels);
  }
}

}  // namespace

void report_groups(Page& page, const Env& env, Broker& broker) {
  constexpr std::size_t offsets_per_turn = 1000;
  if (broker.replication() == nullptr) return;
  const std::vector<GroupProgress> groups = broker.groups().progress();
  const Watermarks watermarks =
      ask_leaders(env, broker.peers(), questions_about(groups, broker.image()));

  std::size_t offsets = 0;
  for (const GroupProgress& group : groups) {
    report_group(page, group, watermarks);
    offsets += 1 + group.offsets.size();
    if (offsets < offsets_per_turn) continue;
    offsets = 0;
    yield(env);
  }
}

}  // namespace reprise::metrics
