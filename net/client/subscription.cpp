#include "net/client/subscription.hpp"

#include <re2/re2.h>

#include "core/base/text.hpp"

namespace reprise::client {

Result<Subscription> Subscription::to_topics(const std::vector<std::string>& names) {
  Subscription subscription;
  subscription.names_ = {names.begin(), names.end()};
  if (!names.empty() && !subscription.names_.contains("")) return subscription;
  return Error{ErrorCode::invalid_topic_exception, "a subscription needs topics, each with a name"};
}

Result<Subscription> Subscription::to_pattern(const std::string& pattern) {
  Subscription subscription;
  subscription.pattern_ = pattern;
  subscription.matcher_ = std::make_shared<const RE2>(pattern, RE2::Quiet);
  if (!pattern.empty() && subscription.matcher_->ok()) return subscription;
  return fail(ErrorCode::invalid_regular_expression, "{} is no pattern in RE2's syntax",
              quote(pattern));
}

std::set<std::string> Subscription::topics(const Metadata& metadata) const {
  if (!matcher_) return names_;
  std::set<std::string> matching;
  for (std::string& name : metadata.topic_names()) {
    if (RE2::FullMatch(name, *matcher_)) matching.insert(std::move(name));
  }
  return matching;
}

}  // namespace reprise::client
