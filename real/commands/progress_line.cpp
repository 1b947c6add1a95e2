#include "real/commands/progress_line.hpp"

#include <algorithm>
#include <cstdio>

#include <fmt/core.h>
#include <unistd.h>

namespace reprise::cli {

ProgressLine::ProgressLine(bool is_wanted) : is_shown_(is_wanted && ::isatty(STDERR_FILENO) != 0) {}

void ProgressLine::show(double done, std::string_view text) const {
  constexpr std::size_t bar_width = 20;
  constexpr std::size_t text_width = 56;  // A line that wraps cannot be drawn over.
  if (!is_shown_) return;
  const auto filled = static_cast<std::size_t>(std::clamp(done, 0.0, 1.0) * bar_width);
  const std::string bar = std::string(filled, '#') + std::string(bar_width - filled, '.');
  clear();
  fmt::print(stderr, "[{}] {}", bar, text.substr(0, text_width));
}

void ProgressLine::clear() const {
  if (is_shown_) std::fputs("\r\x1b[K", stderr);
}

}  // namespace reprise::cli
