// What real clients print, as the history that the simulator's checkers judge. A line is one of:
//
//   send KEY TIME DIGEST
//   ack  KEY TIME PARTITION OFFSET TIMESTAMP
//   fail KEY TIME                                        it may have been written all the same
//   read KEY TIME PARTITION OFFSET TIMESTAMP DIGEST
//   kept KEY TIME PARTITION OFFSET TIMESTAMP DIGEST      it is in the topic at the end
//
// Every key is sent once. Times are nanoseconds of the machine's monotonic clock.
#pragma once

#include <string>
#include <vector>

#include "sim/check/history.hpp"

namespace reprise::soak {

struct Testimony {
  std::string witness;
  std::string lines;
};

// Throws std::out_of_range for an answer to a record that was never sent.
sim::History history_of(const std::vector<Testimony>& testimonies);

}  // namespace reprise::soak
