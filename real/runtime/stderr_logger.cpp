#include "real/runtime/stderr_logger.hpp"

#include <array>
#include <cstdlib>

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_color_sinks.h>

#include "core/base/text.hpp"

namespace reprise::real {
namespace {

spdlog::color_mode colour_mode() {
  const char* refusal = std::getenv("NO_COLOR");
  const bool refused = refusal != nullptr && *refusal != '\0';
  return refused ? spdlog::color_mode::never : spdlog::color_mode::automatic;
}

std::string pattern_of_lines(bool as_json, NodeId node) {
  constexpr std::string_view time = "%Y-%m-%dT%H:%M:%S.%e%z";
  if (as_json) {
    const std::string field = node.known() ? fmt::format(R"("node":{},)", node) : "";
    return fmt::format(R"({{"time":"{}","level":"%l",{}"message":"%v"}})", time, field);
  }
  return fmt::format("{} %^%l%$ {}%v", time, node.known() ? fmt::format("node {}: ", node) : "");
}

// A line is valid UTF-8 with no control character, so these two are all that JSON minds.
std::string escaped_for_json(std::string_view line) {
  std::string escaped;
  for (const char letter : line) {
    if (letter == '"' || letter == '\\') escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

}  // namespace

StderrLogger::StderrLogger(Loop& loop, Level level, bool as_json)
    : loop_(loop),
      level_(level),
      as_json_(as_json),
      logger_(std::make_unique<spdlog::logger>(
          "reprise", std::make_shared<spdlog::sinks::stderr_color_sink_mt>(colour_mode()))) {
  logger_->set_level(spdlog::level::debug);
  set_node({});
}

// NOLINTNEXTLINE(bugprone-exception-escape): only if there is no memory left.
StderrLogger::~StderrLogger() {
  if (period_end_) loop_.cancel(*period_end_);
  end_period();
}

void StderrLogger::set_node(NodeId node) {
  logger_->set_pattern(pattern_of_lines(as_json_, node));
}

bool StderrLogger::has_turn(Level level, std::string_view format) {
  if (level == Level::debug) return true;
  if (!period_end_) period_end_ = loop_.call_at(loop_.after(period), [this] { end_period(); });
  return ration_.admits(level, format);
}

void StderrLogger::end_period() {
  period_end_.reset();
  for (const LogRation::Dropped& dropped : ration_.end_period()) {
    write(dropped.level,
          fmt::format("dropped {} more line(s) like {}", dropped.count, quote(dropped.kind)));
  }
}

void StderrLogger::write(Level level, std::string_view line) {
  constexpr std::array levels{spdlog::level::debug, spdlog::level::info, spdlog::level::warn,
                              spdlog::level::err};
  const std::string text = as_json_ ? escaped_for_json(line) : std::string{line};
  logger_->log(levels.at(static_cast<std::size_t>(level)), spdlog::string_view_t{text});
}

}  // namespace reprise::real
