#include "core/controller/topic_name.hpp"

#include <algorithm>

#include "core/base/text.hpp"

namespace reprise {
namespace {

// With "-" and a partition's number, it still fits a file name.
constexpr std::size_t longest_topic_name = 249;

bool is_name_character(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '.' ||
         c == '_' || c == '-';
}

}  // namespace

Result<void> check_topic_name(std::string_view name) {
  const auto refuse = [&](std::string_view reason) {
    return fail(ErrorCode::invalid_topic_exception, "{} cannot name a topic: {}", quote(name),
                reason);
  };
  if (name.empty() || name.size() > longest_topic_name) {
    return refuse("a name has 1 to 249 characters");
  }
  if (name == "." || name == "..") return refuse("it means a folder");
  if (!std::ranges::all_of(name, is_name_character)) {
    return refuse("use only ASCII letters and digits, '.', '_' and '-'");
  }
  return {};
}

}  // namespace reprise
