#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>

#include "core/metadata/image.hpp"

namespace re2 {
class RE2;
}

namespace reprise {

using TopicNames = std::set<std::string, std::less<>>;

// A search for the topics whose whole names match a regular expression, in RE2's syntax. It goes in
// steps, so that no pattern holds up the broker, however many topics there are.
class PatternSearch {
 public:
  static constexpr std::size_t longest_pattern = 16 * 1024;

  // Fails with invalid_regular_expression.
  static Result<PatternSearch> begin(const std::string& pattern);

  // The matches, if this was the last step. It may miss a topic created since the first.
  std::optional<TopicNames> step(const Image& image);

 private:
  explicit PatternSearch(std::shared_ptr<const re2::RE2> pattern) : pattern_(std::move(pattern)) {}

  std::shared_ptr<const re2::RE2> pattern_;
  std::string last_name_;
  TopicNames matches_;
};

}  // namespace reprise
