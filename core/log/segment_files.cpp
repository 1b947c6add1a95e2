#include "core/log/segment_files.hpp"

#include <charconv>

namespace reprise {

std::string segment_file_name(Offset base, std::string_view suffix) {
  return fmt::format("{:020}{}", base.value, suffix);
}

std::optional<Offset> base_of_segment_file(std::string_view name) {
  Offset base;
  std::from_chars(name.data(), name.data() + name.size(), base.value);
  for (const std::string_view suffix : segment_suffixes) {
    if (base.known() && name == segment_file_name(base, suffix)) return base;
  }
  return std::nullopt;
}

}  // namespace reprise
