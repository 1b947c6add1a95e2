#include "core/group/assignor.hpp"

namespace reprise {

std::vector<PartitionSet> assign_ranges(std::span<const TopicToAssign> topics,
                                        std::size_t members) {
  std::vector<PartitionSet> assigned(members);
  for (const TopicToAssign& topic : topics) {
    auto members_left = static_cast<std::int32_t>(topic.subscribers.size());
    std::int32_t next = 0;
    for (const std::size_t member : topic.subscribers) {
      const std::int32_t run = (topic.partitions - next + members_left - 1) / members_left;
      for (const std::int32_t end = next + run; next < end; ++next) {
        assigned[member].insert({topic.id, next});
      }
      --members_left;
    }
  }
  return assigned;
}

}  // namespace reprise
