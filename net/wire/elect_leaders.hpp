#pragma once

#include "net/wire/api.hpp"
#include "net/wire/topics.hpp"

namespace reprise::wire {

enum class ElectionType : std::int8_t { preferred = 0, unclean = 1 };

struct ElectLeadersResponse {
  using Partition = PartitionOutcome;
  using Topic = NamedTopic<Partition>;

  std::int32_t throttle_time_ms = 0;
  ErrorCode error = ErrorCode::none;
  std::vector<Topic> topics;

  void fields(auto& f) {
    f(throttle_time_ms);
    f(error, since(1));
    f(topics);
  }
};

struct ElectLeadersRequest {
  static constexpr Api api{
      .key = 43, .name = "ElectLeaders", .versions = {0, 2}, .flexible_from = 2};
  using Response = ElectLeadersResponse;

  using Topic = NamedTopic<std::int32_t>;

  ElectionType election = ElectionType::preferred;
  // Null: every partition that needs it.
  std::optional<std::vector<Topic>> topics;
  std::int32_t timeout_ms = 60'000;

  void fields(auto& f) {
    f(election, since(1));
    f(topics);
    f(timeout_ms);
  }
};

}  // namespace reprise::wire
