// Bounds how many producers a broker remembers. One counts once for each partition that knows it.
//
// To forget a producer is to take its retry for a new batch. So a crowded broker forgets only those
// that have been silent for longer than clients go on retrying, and a full one refuses newcomers.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <limits>

namespace reprise {

class ProducerCensus {
 public:
  // Three times librdkafka's message.timeout.ms, which is longer than Java's delivery.timeout.ms.
  static constexpr std::chrono::milliseconds lifetime_in_a_crowd = std::chrono::minutes{15};

  explicit ProducerCensus(std::int64_t limit = std::numeric_limits<std::int64_t>::max())
      : limit_(limit) {}

  bool is_full() const { return count_ >= limit_; }
  std::chrono::milliseconds lifetime(std::chrono::milliseconds usual) const {
    return count_ > limit_ / 10 ? std::min(usual, lifetime_in_a_crowd) : usual;
  }

  // Leaders count their newcomers. All other changes wait for the next recount.
  void count_newcomer() { ++count_; }
  void recount(std::int64_t count) { count_ = count; }

 private:
  std::int64_t limit_;
  std::int64_t count_ = 0;
};

}  // namespace reprise
