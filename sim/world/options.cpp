#include "sim/world/options.hpp"

#include <array>

#include <fmt/core.h>

namespace reprise::sim {

std::string to_string(const LogLine& line) {
  constexpr std::array level_names{"debug", "info", "warning", "error"};
  const double seconds = std::chrono::duration<double>{line.time}.count();
  return fmt::format("{:8.3f}s  {}  {}  {}", seconds, line.machine,
                     level_names.at(static_cast<std::size_t>(line.level)), line.text);
}

}  // namespace reprise::sim
