#pragma once

#include "net/wire/api.hpp"

namespace reprise::wire {

struct InitProducerIdResponse {
  std::int32_t throttle_time_ms = 0;
  ErrorCode error = ErrorCode::none;
  ProducerId producer_id;
  ProducerEpoch producer_epoch;

  void fields(auto& f) {
    f(throttle_time_ms);
    f(error);
    f(producer_id);
    f(producer_epoch);
  }
};

struct InitProducerIdRequest {
  static constexpr Api api{
      .key = 22, .name = "InitProducerId", .versions = {0, 5}, .flexible_from = 2};
  using Response = InitProducerIdResponse;

  static constexpr Version producer_fenced_from = 4;

  std::optional<std::string> transactional_id;
  std::int32_t transaction_timeout_ms = 0;
  // What the producer had before, if anything.
  ProducerId producer_id;
  ProducerEpoch producer_epoch;

  void fields(auto& f) {
    f(transactional_id);
    f(transaction_timeout_ms);
    f(producer_id, since(3));
    f(producer_epoch, since(3));
  }
};

}  // namespace reprise::wire
