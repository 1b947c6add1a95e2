#pragma once

#include "net/wire/api.hpp"
#include "net/wire/raft_voters.hpp"
#include "net/wire/topics.hpp"

namespace reprise::wire {

struct DescribeQuorumResponse {
  struct Member {
    NodeId node;
    Uuid directory;
    Offset end;
    Timestamp last_fetch;
    Timestamp last_caught_up;

    void fields(auto& f) {
      f(node);
      f(directory, since(2));
      f(end);
      f(last_fetch, since(1));
      f(last_caught_up, since(1));
    }
  };

  struct Partition {
    std::int32_t index = 0;
    ErrorCode error = ErrorCode::none;
    std::optional<std::string> error_message;
    NodeId leader;
    LeaderEpoch leader_epoch;
    Offset high_watermark;
    std::vector<Member> voters;
    std::vector<Member> observers;

    void fields(auto& f) {
      f(index);
      f(error);
      f(error_message, since(2));
      f(leader);
      f(leader_epoch);
      f(high_watermark);
      f(voters);
      f(observers);
    }
  };

  using Topic = NamedTopic<Partition>;

  struct Node {
    NodeId id;
    std::vector<VoterListener> listeners;

    void fields(auto& f) {
      f(id);
      f(listeners);
    }
  };

  ErrorCode error = ErrorCode::none;
  std::optional<std::string> error_message;
  std::vector<Topic> topics;
  std::vector<Node> nodes;

  void fields(auto& f) {
    f(error);
    f(error_message, since(2));
    f(topics);
    f(nodes, since(2));
  }
};

struct DescribeQuorumRequest {
  static constexpr Api api{
      .key = 55, .name = "DescribeQuorum", .versions = {0, 2}, .flexible_from = 0};
  using Response = DescribeQuorumResponse;

  // The only topic that has a quorum, with one partition.
  static constexpr std::string_view metadata_topic = "__cluster_metadata";

  struct Partition {
    std::int32_t index = 0;

    void fields(auto& f) { f(index); }
  };

  using Topic = NamedTopic<Partition>;

  std::vector<Topic> topics;

  void fields(auto& f) { f(topics); }
};

}  // namespace reprise::wire
