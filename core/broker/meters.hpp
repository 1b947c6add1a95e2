#pragma once

#include <cstdint>
#include <map>
#include <string_view>

#include "core/base/error.hpp"
#include "core/base/histogram.hpp"
#include "core/base/ids.hpp"

namespace reprise {

// What clients have asked of a broker, as its protocols count it. Nothing may depend on these.
struct Meters {
  struct Traffic {
    std::int64_t records_in = 0;
    std::int64_t bytes_in = 0;
    std::int64_t bytes_out = 0;
  };

  // From the arrival of a request until its answer is complete. The names are string literals.
  std::map<std::string_view, Histogram> request_times;
  std::map<ErrorCode, std::int64_t> refused_batches;
  // A topic's entry goes when the topic does.
  std::map<TopicId, Traffic> topics;
};

}  // namespace reprise
