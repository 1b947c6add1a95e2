#include "sim/cluster/group_offsets.hpp"

namespace reprise::sim {

Result<void> note_group_offsets(client::Admin& admin, Cluster& cluster, const std::string& group,
                                const TopicKey& topic, std::int32_t partitions) {
  const Time asked_at = cluster.world().now();
  client::GroupOffsets offsets = TRY(admin.group_offsets(group, true));
  for (std::int32_t index = 0; index < partitions; ++index) {
    const Offset offset = offsets[{topic.name, index}].offset;
    GroupProgress& progress = cluster.history().log(topic, index).groups[group];
    progress.answers.push_back({asked_at, cluster.world().now(), offset});
  }
  return {};
}

}  // namespace reprise::sim
