#pragma once

#include "net/wire/api.hpp"

namespace reprise::wire {

struct EndTxnResponse {
  std::int32_t throttle_time_ms = 0;
  ErrorCode error = ErrorCode::none;
  // For the next transaction.
  ProducerId producer_id;
  ProducerEpoch producer_epoch;

  void fields(auto& f) {
    f(throttle_time_ms);
    f(error);
    f(producer_id, since(5));
    f(producer_epoch, since(5));
  }
};

struct EndTxnRequest {
  static constexpr Api api{.key = 26, .name = "EndTxn", .versions = {0, 5}, .flexible_from = 3};
  using Response = EndTxnResponse;

  static constexpr Version producer_fenced_from = 2;
  static constexpr Version raises_epoch_from = 5;

  std::string transactional_id;
  ProducerId producer_id;
  ProducerEpoch producer_epoch;
  bool commits = false;

  void fields(auto& f) {
    f(transactional_id);
    f(producer_id);
    f(producer_epoch);
    f(commits);
  }
};

}  // namespace reprise::wire
