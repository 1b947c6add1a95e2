#pragma once

#include "net/wire/api.hpp"

namespace reprise::wire {

enum class EndpointType : std::int8_t { broker = 1, controller = 2 };

struct DescribeClusterResponse {
  struct Broker {
    NodeId id;
    std::string host;
    std::int32_t port = 0;
    std::optional<std::string> rack;
    bool is_fenced = false;

    void fields(auto& f) {
      f(id);
      f(host);
      f(port);
      f(rack);
      f(is_fenced, since(2));
    }
  };

  std::int32_t throttle_time_ms = 0;
  ErrorCode error = ErrorCode::none;
  std::optional<std::string> error_message;
  EndpointType endpoint_type = EndpointType::broker;
  std::string cluster_id;
  NodeId controller_id;
  std::vector<Broker> brokers;
  std::int32_t authorized_operations = operations_omitted;

  void fields(auto& f) {
    f(throttle_time_ms);
    f(error);
    f(error_message);
    f(endpoint_type, since(1));
    f(cluster_id);
    f(controller_id);
    f(brokers);
    f(authorized_operations);
  }
};

struct DescribeClusterRequest {
  static constexpr Api api{
      .key = 60, .name = "DescribeCluster", .versions = {0, 2}, .flexible_from = 0};
  using Response = DescribeClusterResponse;

  bool include_authorized_operations = false;
  EndpointType endpoint_type = EndpointType::broker;
  bool include_fenced_brokers = false;

  void fields(auto& f) {
    f(include_authorized_operations);
    f(endpoint_type, since(1));
    f(include_fenced_brokers, since(2));
  }
};

}  // namespace reprise::wire
