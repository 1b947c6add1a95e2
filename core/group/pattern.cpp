#include "core/group/pattern.hpp"

#include <re2/re2.h>

namespace reprise {
namespace {

// For the compiled pattern and its cache of states.
constexpr std::int64_t pattern_memory = 1024 * 1024;

// At worst, a match runs each of the pattern's instructions for each character of the name.
constexpr std::size_t instructions_per_step = 2'000'000;

}  // namespace

Result<PatternSearch> PatternSearch::begin(const std::string& pattern) {
  if (pattern.size() > longest_pattern) {
    return fail(ErrorCode::invalid_regular_expression,
                "the pattern has {} bytes, and may have at most {}", pattern.size(),
                longest_pattern);
  }
  re2::RE2::Options options;
  options.set_log_errors(false);
  options.set_never_capture(true);
  options.set_max_mem(pattern_memory);
  auto compiled = std::make_shared<const re2::RE2>(pattern, options);
  if (!compiled->ok()) {
    return fail(ErrorCode::invalid_regular_expression, "the pattern is not valid in RE2: {}",
                compiled->error());
  }
  return PatternSearch{std::move(compiled)};
}

std::optional<TopicNames> PatternSearch::step(const Image& image) {
  const auto instructions = static_cast<std::size_t>(pattern_->ProgramSize());
  std::size_t spent = 0;
  const auto& topics = image.topics();
  for (auto topic = topics.upper_bound(last_name_); topic != topics.end(); ++topic) {
    if (spent >= instructions_per_step) return std::nullopt;
    last_name_ = topic->first;
    if (re2::RE2::FullMatch(last_name_, *pattern_)) matches_.insert(last_name_);
    spent += instructions * last_name_.size();
  }
  return std::move(matches_);
}

}  // namespace reprise
