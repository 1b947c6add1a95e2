// For the administrative requests that are about many partitions.
#pragma once

#include <optional>
#include <vector>

#include "core/env/scope.hpp"
#include "core/metadata/image.hpp"
#include "net/wire/topics.hpp"

namespace reprise::kafka {

using PartitionList = std::vector<wire::NamedTopic<std::int32_t>>;

Result<const PartitionState*> find_partition(const Image& image, const TopicPartition& partition);

PartitionList all_partitions(const Image& image);
// Those of the list that exist, each once. With no list, all of them.
PartitionList existing_partitions(const Image& image, const std::optional<PartitionList>& wanted);

// Calls `answer(topic's name, partition as asked for)` for each partition of a request, side by
// side so that their changes share syncs. Returns the answers in the request's order.
template <class Answer, class Asked>
std::vector<wire::NamedTopic<Answer>> answer_each(const Env& env,
                                                  const std::vector<wire::NamedTopic<Asked>>& asked,
                                                  auto answer) {
  std::vector<wire::NamedTopic<Answer>> answers;
  std::vector<std::pair<std::size_t, std::size_t>> places;
  for (const auto& [name, partitions] : asked) {
    for (std::size_t i = 0; i < partitions.size(); ++i) places.emplace_back(answers.size(), i);
    answers.push_back({name, std::vector<Answer>(partitions.size())});
  }
  const auto answer_one = [&](std::size_t job) -> Result<void> {
    const auto [topic, partition] = places[job];
    answers[topic].partitions[partition] =
        answer(asked[topic].name, asked[topic].partitions[partition]);
    return {};
  };
  run_concurrently(env, places.size(), answer_one).value();
  return answers;
}

}  // namespace reprise::kafka
