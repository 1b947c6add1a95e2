#pragma once

#include "net/wire/api.hpp"
#include "net/wire/topics.hpp"

namespace reprise::wire {

struct DescribeLogDirsResponse {
  struct Partition {
    std::int32_t index = 0;
    std::int64_t bytes = 0;
    std::int64_t offset_lag = 0;
    bool is_future = false;

    void fields(auto& f) {
      f(index);
      f(bytes);
      f(offset_lag);
      f(is_future);
    }
  };

  using Topic = NamedTopic<Partition>;

  struct Directory {
    ErrorCode error = ErrorCode::none;
    std::string path;
    std::vector<Topic> topics;
    std::int64_t total_bytes = -1;
    std::int64_t usable_bytes = -1;
    bool is_cordoned = false;

    void fields(auto& f) {
      f(error);
      f(path);
      f(topics);
      f(total_bytes, since(4));
      f(usable_bytes, since(4));
      f(is_cordoned, since(5));
    }
  };

  std::int32_t throttle_time_ms = 0;
  ErrorCode error = ErrorCode::none;
  std::vector<Directory> directories;

  void fields(auto& f) {
    f(throttle_time_ms);
    f(error, since(3));
    f(directories);
  }
};

struct DescribeLogDirsRequest {
  static constexpr Api api{
      .key = 35, .name = "DescribeLogDirs", .versions = {1, 5}, .flexible_from = 2};
  using Response = DescribeLogDirsResponse;

  using Topic = NamedTopic<std::int32_t>;

  // Null asks about all of them.
  std::optional<std::vector<Topic>> topics;

  void fields(auto& f) { f(topics); }
};

}  // namespace reprise::wire
