#pragma once

#include <cstdint>

#include "tests/bench/load.hpp"
#include "tests/rdkafka/handle.hpp"

namespace reprise::bench {

using rdkafka::check;

// How long the broker may be silent before a run fails.
inline constexpr int patience_ms = 60'000;

class Client : public rdkafka::Handle {
 public:
  Client(rd_kafka_type_t type, const Load& load, rdkafka::Settings settings);

  // How many records the broker says that the topic holds.
  std::int64_t stored_records() const;

 private:
  int partitions_;
};

void expect_count(const char* of_what, std::int64_t actual, std::int64_t expected);

}  // namespace reprise::bench
