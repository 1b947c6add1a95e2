#include "net/kafka/leader_finder.hpp"

namespace reprise::kafka {

Result<std::shared_ptr<Replica>> LeaderFinder::find(std::string_view topic, std::int32_t partition,
                                                    LeaderEpoch epoch) {
  return vet(TRY(broker_.leader(topic, partition)), epoch);
}

Result<std::shared_ptr<Replica>> LeaderFinder::find(const TopicId& topic, std::int32_t partition,
                                                    LeaderEpoch epoch) {
  return vet(TRY(broker_.leader(topic, partition)), epoch);
}

Result<std::shared_ptr<Replica>> LeaderFinder::vet(std::shared_ptr<Replica> replica,
                                                   LeaderEpoch epoch) {
  if (++mentions_[replica] > 1) return Error{named_before, "the partition is named twice"};
  TRY(replica->check_leader(epoch));
  return replica;
}

}  // namespace reprise::kafka
