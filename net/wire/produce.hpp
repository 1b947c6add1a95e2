#pragma once

#include "net/wire/api.hpp"
#include "net/wire/leader_hint.hpp"
#include "net/wire/topics.hpp"

namespace reprise::wire {

struct ProduceResponse {
  struct RecordError {
    std::int32_t index_in_batch = 0;
    std::optional<std::string> message;

    void fields(auto& f) {
      f(index_in_batch);
      f(message);
    }
  };

  struct Partition {
    std::int32_t index = 0;
    ErrorCode error = ErrorCode::none;
    Offset base_offset;
    Timestamp log_append_time;
    Offset log_start_offset;
    std::vector<RecordError> record_errors;
    std::optional<std::string> error_message;
    std::optional<CurrentLeader> current_leader;

    void fields(auto& f) {
      f(index);
      f(error);
      f(base_offset);
      f(log_append_time);
      f(log_start_offset, since(5));
      f(record_errors, since(8));
      f(error_message, since(8));
      f(current_leader, tagged(0, 10));
    }
  };

  using Topic = IdentifiedTopic<Partition>;

  std::vector<Topic> topics;
  std::int32_t throttle_time_ms = 0;
  std::optional<std::vector<NodeEndpoint>> node_endpoints;

  void fields(auto& f) {
    f(topics);
    f(throttle_time_ms);
    f(node_endpoints, tagged(0, 10));
  }
};

struct ProduceRequest {
  static constexpr Api api{.key = 0, .name = "Produce", .versions = {3, 13}, .flexible_from = 9};
  using Response = ProduceResponse;

  static constexpr Version zstd_from = 7;
  static constexpr Version transaction_abortable_from = 11;
  // From here on, a transactional batch adds its partition to the transaction.
  static constexpr Version enlists_from = 12;
  static constexpr Version topic_ids_from = first_version_with_topic_ids;

  struct Partition {
    std::int32_t index = 0;
    std::optional<Bytes> records;

    void fields(auto& f) {
      f(index);
      f(records);
    }
  };

  using Topic = IdentifiedTopic<Partition>;

  std::optional<std::string> transactional_id;
  // 0 (no response is sent), 1, or -1 for all.
  std::int16_t acks = 0;
  std::int32_t timeout_ms = 0;
  std::vector<Topic> topics;

  void fields(auto& f) {
    f(transactional_id);
    f(acks);
    f(timeout_ms);
    f(topics);
  }
};

}  // namespace reprise::wire
