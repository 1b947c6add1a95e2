// GoogleTest's matchers for an Outcome. Each also fails on whatever Outcome::check() finds.
#pragma once

#include <ostream>
#include <string>
#include <utility>

#include <gmock/gmock.h>
#include <reprise/cluster.hpp>

namespace reprise::testkit::inline v1 {

class DeliveryMatcher {
 public:
  using is_gtest_matcher = void;

  DeliveryMatcher(std::string kind, std::string from, std::string to)
      : kind_(std::move(kind)), from_(std::move(from)), to_(std::move(to)) {}

  // What an output shares with its input: "key", as by default; "value"; or "header:NAME".
  DeliveryMatcher by(std::string mark) const {
    DeliveryMatcher copy = *this;
    copy.by_ = std::move(mark);
    return copy;
  }

  // NOLINTBEGIN(readability-identifier-naming): GoogleTest looks for these names.
  bool MatchAndExplain(const Outcome& outcome, std::ostream* explanation) const {
    const std::optional<std::string> failure = outcome.check(kind_, from_, to_, by_);
    if (failure && explanation != nullptr) *explanation << '\n' << *failure;
    return !failure;
  }
  void DescribeTo(std::ostream* out) const { *out << "is " << claim(); }
  void DescribeNegationTo(std::ostream* out) const { *out << "is not " << claim(); }
  // NOLINTEND(readability-identifier-naming)

 private:
  std::string claim() const { return kind_ + " from " + from_ + " to " + to_ + ", by " + by_; }

  std::string kind_;
  std::string from_;
  std::string to_;
  std::string by_ = "key";
};

inline DeliveryMatcher delivers_at_least_once(std::string from, std::string to) {
  return {"at-least-once", std::move(from), std::move(to)};
}

inline DeliveryMatcher delivers_at_most_once(std::string from, std::string to) {
  return {"at-most-once", std::move(from), std::move(to)};
}

inline DeliveryMatcher delivers_exactly_once(std::string from, std::string to) {
  return {"exactly-once", std::move(from), std::move(to)};
}

// Among the records that go from one partition to another, first copies keep their order.
inline DeliveryMatcher delivers_in_order(std::string from, std::string to) {
  return {"ordered", std::move(from), std::move(to)};
}

}  // namespace reprise::testkit::inline v1
