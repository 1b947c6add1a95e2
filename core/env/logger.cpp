#include "core/env/logger.hpp"

#include "core/base/text.hpp"

namespace reprise {

void Logger::log(Level level, fmt::string_view format, fmt::format_args args) {
  if (!enabled(level) || !has_turn(level, {format.data(), format.size()})) return;
  write(level, printable(fmt::vformat(format, args)));
}

}  // namespace reprise
