#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>

#include <librdkafka/rdkafka.h>

#include "tests/bench/load.hpp"

namespace reprise::bench {

// How long the broker may be silent before a run fails.
inline constexpr int patience_ms = 60'000;

template <auto destroy>
struct Destroy {
  void operator()(auto* object) const { destroy(object); }
};

template <typename T, auto destroy>
using Owned = std::unique_ptr<T, Destroy<destroy>>;

using Queue = Owned<rd_kafka_queue_t, rd_kafka_queue_destroy>;

void check(rd_kafka_resp_err_t error, const char* doing);

// A librdkafka handle and the topic that it works on.
class Client {
 public:
  using Settings = std::map<std::string, std::string>;

  Client(rd_kafka_type_t type, const Load& load, Settings settings);

  rd_kafka_t* handle() const { return handle_.get(); }
  rd_kafka_topic_t* topic() const { return topic_.get(); }

  // How many records the broker says that the topic holds.
  std::int64_t stored_records() const;

 private:
  int partitions_;
  Owned<rd_kafka_t, rd_kafka_destroy> handle_;
  Owned<rd_kafka_topic_t, rd_kafka_topic_destroy> topic_;
};

void expect_count(const char* of_what, std::int64_t actual, std::int64_t expected);

}  // namespace reprise::bench
