#pragma once

#include <map>
#include <memory>
#include <string_view>

#include "net/kafka/context.hpp"

namespace reprise::kafka {

// Finds the replicas that one request names, if its client may do the operation to them. Each is
// found only once, so that naming a partition many times cannot multiply the work.
class LeaderFinder {
 public:
  static constexpr ErrorCode named_before = ErrorCode::invalid_request;

  LeaderFinder(const Context& context, Operation operation)
      : context_(context), operation_(operation) {}

  // `epoch` is the one that the client believes to be current, if it says.
  Result<std::shared_ptr<Replica>> find(std::string_view topic, std::int32_t partition,
                                        LeaderEpoch epoch = {});
  Result<std::shared_ptr<Replica>> find(const TopicId& topic, std::int32_t partition,
                                        LeaderEpoch epoch = {});

  bool was_named_again(const std::shared_ptr<Replica>& replica) const {
    return mentions_.at(replica) > 1;
  }

 private:
  Result<std::shared_ptr<Replica>> vet(std::shared_ptr<Replica> replica, LeaderEpoch epoch);

  const Context& context_;
  Operation operation_;
  std::map<std::shared_ptr<Replica>, std::size_t> mentions_;
};

}  // namespace reprise::kafka
