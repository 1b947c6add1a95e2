#pragma once

#include "net/wire/api.hpp"
#include "net/wire/leader_hint.hpp"
#include "net/wire/topics.hpp"

namespace reprise::wire {

struct FetchResponse {
  struct DivergingEpoch {
    LeaderEpoch epoch;
    Offset end_offset;

    void fields(auto& f) {
      f(epoch);
      f(end_offset);
    }
  };

  struct SnapshotId {
    Offset end_offset;
    LeaderEpoch epoch;

    void fields(auto& f) {
      f(end_offset);
      f(epoch);
    }
  };

  struct AbortedTransaction {
    ProducerId producer_id;
    Offset first_offset;

    void fields(auto& f) {
      f(producer_id);
      f(first_offset);
    }
  };

  struct Partition {
    std::int32_t index = 0;
    ErrorCode error = ErrorCode::none;
    Offset high_watermark;
    Offset last_stable_offset;
    Offset log_start_offset;
    std::optional<DivergingEpoch> diverging_epoch;
    std::optional<CurrentLeader> current_leader;
    std::optional<SnapshotId> snapshot_id;
    std::optional<std::vector<AbortedTransaction>> aborted_transactions;
    NodeId preferred_read_replica;
    // Batches, the last perhaps cut short. Never sent as null, which librdkafka cannot read.
    Chunk records;

    void fields(auto& f) {
      f(index);
      f(error);
      f(high_watermark);
      f(last_stable_offset);
      f(log_start_offset, since(5));
      f(diverging_epoch, tagged(0, 12));
      f(current_leader, tagged(1, 12));
      f(snapshot_id, tagged(2, 12));
      f(aborted_transactions);
      f(preferred_read_replica, since(11));
      f(records);
    }
  };

  using Topic = IdentifiedTopic<Partition>;

  std::int32_t throttle_time_ms = 0;
  ErrorCode error = ErrorCode::none;
  std::int32_t session_id = 0;
  std::vector<Topic> topics;
  std::optional<std::vector<NodeEndpoint>> node_endpoints;

  void fields(auto& f) {
    f(throttle_time_ms);
    f(error, since(7));
    f(session_id, since(7));
    f(topics);
    f(node_endpoints, tagged(0, 16));
  }
};

// Not nested, because clang cannot emplace an optional of a nested struct that has defaults.
struct ReplicaState {
  NodeId id;
  std::int64_t epoch = -1;

  void fields(auto& f) {
    f(id);
    f(epoch);
  }
};

struct FetchRequest {
  static constexpr Api api{.key = 1, .name = "Fetch", .versions = {4, 18}, .flexible_from = 12};
  using Response = FetchResponse;

  static constexpr Version zstd_from = 10;
  static constexpr Version topic_ids_from = first_version_with_topic_ids;

  struct Partition {
    std::int32_t index = 0;
    LeaderEpoch current_leader_epoch;
    Offset fetch_offset{0};
    LeaderEpoch last_fetched_epoch;
    Offset log_start_offset;
    std::int32_t max_bytes = 0;
    std::optional<Uuid> replica_directory_id;
    std::optional<Offset> high_watermark;

    void fields(auto& f) {
      f(index);
      f(current_leader_epoch, since(9));
      f(fetch_offset);
      f(last_fetched_epoch, since(12));
      f(log_start_offset, since(5));
      f(max_bytes);
      f(replica_directory_id, tagged(0, 17));
      f(high_watermark, tagged(1, 18));
    }
  };

  using Topic = IdentifiedTopic<Partition>;
  using ForgottenTopic = IdentifiedTopic<std::int32_t>;

  std::optional<std::string> cluster_id;
  NodeId replica_id;
  std::optional<ReplicaState> replica_state;
  std::int32_t max_wait_ms = 0;
  std::int32_t min_bytes = 0;
  std::int32_t max_bytes = std::numeric_limits<std::int32_t>::max();
  Isolation isolation = Isolation::read_uncommitted;
  std::int32_t session_id = 0;
  // -1 and 0 make a full request; any other continues a session.
  std::int32_t session_epoch = -1;
  std::vector<Topic> topics;
  std::vector<ForgottenTopic> forgotten_topics;
  std::string rack;

  void fields(auto& f) {
    f(cluster_id, tagged(0, 12));
    f(replica_id, until(14));
    f(replica_state, tagged(1, 15));
    f(max_wait_ms);
    f(min_bytes);
    f(max_bytes);
    f(isolation);
    f(session_id, since(7));
    f(session_epoch, since(7));
    f(topics);
    f(forgotten_topics, since(7));
    f(rack, since(11));
  }
};

}  // namespace reprise::wire
