#include "real/runtime/stderr_logger.hpp"

#include <array>
#include <cstdlib>

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_color_sinks.h>

namespace reprise::real {
namespace {

constexpr std::string_view time_and_level = "%Y-%m-%dT%H:%M:%S.%e%z %^%l%$";

spdlog::color_mode colour_mode() {
  const char* refusal = std::getenv("NO_COLOR");
  const bool refused = refusal != nullptr && *refusal != '\0';
  return refused ? spdlog::color_mode::never : spdlog::color_mode::automatic;
}

}  // namespace

StderrLogger::StderrLogger(Level level)
    : level_(level),
      logger_(std::make_unique<spdlog::logger>(
          "reprise", std::make_shared<spdlog::sinks::stderr_color_sink_mt>(colour_mode()))) {
  logger_->set_level(spdlog::level::debug);
  logger_->set_pattern(fmt::format("{} %v", time_and_level));
}

StderrLogger::~StderrLogger() = default;

void StderrLogger::set_node(NodeId node) {
  logger_->set_pattern(fmt::format("{} node {}: %v", time_and_level, node));
}

void StderrLogger::write(Level level, std::string_view line) {
  constexpr std::array levels{spdlog::level::debug, spdlog::level::info, spdlog::level::warn,
                              spdlog::level::err};
  logger_->log(levels.at(static_cast<std::size_t>(level)), spdlog::string_view_t{line});
}

}  // namespace reprise::real
