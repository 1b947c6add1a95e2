#pragma once

#include <string_view>

#include <fmt/core.h>

namespace reprise {

enum class Level { debug, info, warning, error };

// Lines for people. The sink adds the time and the node. Nothing may depend on what is logged.
class Logger {
 public:
  virtual ~Logger() = default;

  template <class... Args>
  void debug(fmt::format_string<Args...> format, Args&&... args) {
    log(Level::debug, format, fmt::make_format_args(args...));
  }
  template <class... Args>
  void info(fmt::format_string<Args...> format, Args&&... args) {
    log(Level::info, format, fmt::make_format_args(args...));
  }
  template <class... Args>
  void warning(fmt::format_string<Args...> format, Args&&... args) {
    log(Level::warning, format, fmt::make_format_args(args...));
  }
  template <class... Args>
  void error(fmt::format_string<Args...> format, Args&&... args) {
    log(Level::error, format, fmt::make_format_args(args...));
  }

 private:
  virtual bool enabled(Level level) const = 0;
  // Lets a sink ration lines, before they are formatted. Those of one format are of one kind.
  virtual bool has_turn(Level /*level*/, std::string_view /*format*/) { return true; }
  // The line holds no control character.
  virtual void write(Level level, std::string_view line) = 0;

  void log(Level level, fmt::string_view format, fmt::format_args args);
};

}  // namespace reprise
