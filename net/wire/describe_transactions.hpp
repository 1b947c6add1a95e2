#pragma once

#include "net/wire/api.hpp"
#include "net/wire/topics.hpp"

namespace reprise::wire {

struct DescribeTransactionsResponse {
  using Topic = NamedTopic<std::int32_t>;

  struct Transaction {
    ErrorCode error = ErrorCode::none;
    std::string transactional_id;
    std::string state;
    std::int32_t timeout_ms = 0;
    Timestamp start_time{0};
    ProducerId producer_id{0};
    ProducerEpoch producer_epoch{0};
    std::vector<Topic> topics;

    void fields(auto& f) {
      f(error);
      f(transactional_id);
      f(state);
      f(timeout_ms);
      f(start_time);
      f(producer_id);
      f(producer_epoch);
      f(topics);
    }
  };

  std::int32_t throttle_time_ms = 0;
  std::vector<Transaction> transactions;

  void fields(auto& f) {
    f(throttle_time_ms);
    f(transactions);
  }
};

struct DescribeTransactionsRequest {
  static constexpr Api api{
      .key = 65, .name = "DescribeTransactions", .versions = {0, 0}, .flexible_from = 0};
  using Response = DescribeTransactionsResponse;

  std::vector<std::string> transactional_ids;

  void fields(auto& f) { f(transactional_ids); }
};

}  // namespace reprise::wire
