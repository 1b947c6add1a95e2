#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "core/env/logger.hpp"

namespace reprise::real {

// Keeps one kind of line from filling a disk, or from drowning the others. Each kind may have so
// many lines in a period, and the rest are only counted. Its owner says when a period ends.
class LogRation {
 public:
  static constexpr std::int64_t lines_per_period = 100;

  struct Dropped {
    Level level;
    std::string kind;
    std::int64_t count = 0;
  };

  bool admits(Level level, std::string_view kind);
  std::vector<Dropped> end_period();

 private:
  struct Tally {
    Level level;
    std::int64_t offered = 0;
  };

  std::map<std::string, Tally, std::less<>> tallies_;
};

}  // namespace reprise::real
