#pragma once

#include <memory>
#include <set>
#include <string>

#include "net/client/metadata.hpp"

namespace re2 {
class RE2;
}

namespace reprise::client {

// The topics that a member wants: some by name, or all that match a pattern.
class Subscription {
 public:
  static Result<Subscription> to_topics(const std::vector<std::string>& names);
  static Result<Subscription> to_pattern(const std::string& pattern);

  const std::set<std::string>& names() const { return names_; }
  // Empty if there is none.
  const std::string& pattern() const { return pattern_; }
  std::set<std::string> topics(const Metadata& metadata) const;

 private:
  std::set<std::string> names_;
  std::string pattern_;
  std::shared_ptr<const re2::RE2> matcher_;
};

}  // namespace reprise::client
