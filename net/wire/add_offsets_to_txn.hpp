#pragma once

#include "net/wire/api.hpp"

namespace reprise::wire {

struct AddOffsetsToTxnResponse {
  std::int32_t throttle_time_ms = 0;
  ErrorCode error = ErrorCode::none;

  void fields(auto& f) {
    f(throttle_time_ms);
    f(error);
  }
};

struct AddOffsetsToTxnRequest {
  static constexpr Api api{
      .key = 25, .name = "AddOffsetsToTxn", .versions = {0, 4}, .flexible_from = 3};
  using Response = AddOffsetsToTxnResponse;

  static constexpr Version producer_fenced_from = 2;

  std::string transactional_id;
  ProducerId producer_id;
  ProducerEpoch producer_epoch;
  std::string group_id;

  void fields(auto& f) {
    f(transactional_id);
    f(producer_id);
    f(producer_epoch);
    f(group_id);
  }
};

}  // namespace reprise::wire
