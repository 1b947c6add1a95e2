#pragma once

#include "net/wire/api.hpp"

namespace reprise::wire {

struct ConsumerGroupDescribeResponse {
  enum class MemberType : std::int8_t { unknown = -1, classic = 0, consumer = 1 };

  struct Topic {
    TopicId id;
    std::string name;
    std::vector<std::int32_t> partitions;

    void fields(auto& f) {
      f(id);
      f(name);
      f(partitions);
    }
  };

  struct Assignment {
    std::vector<Topic> topics;

    void fields(auto& f) { f(topics); }
  };

  struct Member {
    std::string id;
    std::optional<std::string> instance_id;
    std::optional<std::string> rack;
    std::int32_t epoch = 0;
    std::string client_id;
    std::string client_host;
    std::vector<std::string> topics;
    std::optional<std::string> pattern;
    Assignment assignment;
    Assignment target;
    MemberType type = MemberType::unknown;

    void fields(auto& f) {
      f(id);
      f(instance_id);
      f(rack);
      f(epoch);
      f(client_id);
      f(client_host);
      f(topics);
      f(pattern);
      f(assignment);
      f(target);
      f(type, since(1));
    }
  };

  struct Group {
    ErrorCode error = ErrorCode::none;
    std::optional<std::string> error_message;
    std::string id;
    std::string state;
    std::int32_t epoch = 0;
    std::int32_t assignment_epoch = 0;
    std::string assignor;
    std::vector<Member> members;
    std::int32_t authorized_operations = operations_omitted;

    void fields(auto& f) {
      f(error);
      f(error_message);
      f(id);
      f(state);
      f(epoch);
      f(assignment_epoch);
      f(assignor);
      f(members);
      f(authorized_operations);
    }
  };

  std::int32_t throttle_time_ms = 0;
  std::vector<Group> groups;

  void fields(auto& f) {
    f(throttle_time_ms);
    f(groups);
  }
};

struct ConsumerGroupDescribeRequest {
  static constexpr Api api{
      .key = 69, .name = "ConsumerGroupDescribe", .versions = {0, 1}, .flexible_from = 0};
  using Response = ConsumerGroupDescribeResponse;

  std::vector<std::string> group_ids;
  bool include_authorized_operations = false;

  void fields(auto& f) {
    f(group_ids);
    f(include_authorized_operations);
  }
};

}  // namespace reprise::wire
