#pragma once

#include "net/wire/api.hpp"

namespace reprise::wire {

struct ApiVersionsResponse {
  struct Range {
    std::int16_t key = 0;
    Version oldest = 0;
    Version newest = 0;

    void fields(auto& f) {
      f(key);
      f(oldest);
      f(newest);
    }
  };

  struct SupportedFeature {
    std::string name;
    std::int16_t oldest = 0;
    std::int16_t newest = 0;

    void fields(auto& f) {
      f(name);
      f(oldest);
      f(newest);
    }
  };

  struct FinalizedFeature {
    std::string name;
    std::int16_t highest_level = 0;
    std::int16_t lowest_level = 0;

    void fields(auto& f) {
      f(name);
      f(highest_level);
      f(lowest_level);
    }
  };

  ErrorCode error = ErrorCode::none;
  std::vector<Range> apis;
  std::int32_t throttle_time_ms = 0;
  std::optional<std::vector<SupportedFeature>> supported_features;
  std::optional<std::int64_t> finalized_features_epoch;
  std::optional<std::vector<FinalizedFeature>> finalized_features;
  std::optional<bool> zk_migration_ready;

  void fields(auto& f) {
    f(error);
    f(apis);
    f(throttle_time_ms, since(1));
    f(supported_features, tagged(0, 3));
    f(finalized_features_epoch, tagged(1, 3));
    f(finalized_features, tagged(2, 3));
    f(zk_migration_ready, tagged(3, 3));
  }
};

struct ApiVersionsRequest {
  static constexpr Api api{
      .key = 18, .name = "ApiVersions", .versions = {0, 5}, .flexible_from = 3};
  using Response = ApiVersionsResponse;

  std::string software_name;
  std::string software_version;
  // Whom the client means to have reached: both, or neither.
  std::optional<std::string> cluster_id;
  NodeId node_id;

  void fields(auto& f) {
    f(software_name, since(3));
    f(software_version, since(3));
    f(cluster_id, since(5));
    f(node_id, since(5));
  }
};

}  // namespace reprise::wire
