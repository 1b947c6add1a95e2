#pragma once

#include "net/wire/api.hpp"

namespace reprise::wire {

struct ListTransactionsResponse {
  struct Transaction {
    std::string transactional_id;
    ProducerId producer_id;
    std::string state;

    void fields(auto& f) {
      f(transactional_id);
      f(producer_id);
      f(state);
    }
  };

  std::int32_t throttle_time_ms = 0;
  ErrorCode error = ErrorCode::none;
  std::vector<std::string> unknown_states;
  std::vector<Transaction> transactions;

  void fields(auto& f) {
    f(throttle_time_ms);
    f(error);
    f(unknown_states);
    f(transactions);
  }
};

// A filter that is empty, negative or null lets everything through.
struct ListTransactionsRequest {
  static constexpr Api api{
      .key = 66, .name = "ListTransactions", .versions = {0, 2}, .flexible_from = 0};
  using Response = ListTransactionsResponse;

  std::vector<std::string> states;
  std::vector<ProducerId> producer_ids;
  std::int64_t older_than_ms = -1;
  std::optional<std::string> id_pattern;

  void fields(auto& f) {
    f(states);
    f(producer_ids);
    f(older_than_ms, since(1));
    f(id_pattern, since(2));
  }
};

}  // namespace reprise::wire
