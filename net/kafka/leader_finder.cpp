#include "net/kafka/leader_finder.hpp"

#include "net/kafka/permits.hpp"

namespace reprise::kafka {

Result<std::shared_ptr<Replica>> LeaderFinder::find(std::string_view topic, std::int32_t partition,
                                                    LeaderEpoch epoch) {
  TRY(permit(context_, operation_, a_topic(topic)));
  return vet(TRY(context_.broker.leader(topic, partition)), epoch);
}

Result<std::shared_ptr<Replica>> LeaderFinder::find(const TopicId& topic, std::int32_t partition,
                                                    LeaderEpoch epoch) {
  TRY(permit(context_, operation_, topic));
  return vet(TRY(context_.broker.leader(topic, partition)), epoch);
}

Result<std::shared_ptr<Replica>> LeaderFinder::vet(std::shared_ptr<Replica> replica,
                                                   LeaderEpoch epoch) {
  if (++mentions_[replica] > 1) return Error{named_before, "the partition is named twice"};
  TRY(replica->check_leader(epoch));
  return replica;
}

}  // namespace reprise::kafka
