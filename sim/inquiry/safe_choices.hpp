#pragma once

#include <span>

#include "sim/inquiry/question.hpp"

namespace reprise::sim {

// A line to put into one of the user's files.
struct SafeChoice {
  enum class File { broker, topic, producer, consumer };

  File file{};
  std::string_view key;
  std::string_view value;
};

// "producer: acks=all"
std::string to_string(const SafeChoice& choice);

// The safe choices that the question has not made. The dearest come first.
std::vector<SafeChoice> safe_choices_left(const Question& question, const Model& model);
Question with_choices(Question question, std::span<const SafeChoice> choices);

// The scenario overrides that turn one model's plan into the other's.
std::vector<std::string> overrides_between(const Plan& sick, const Plan& cured);

}  // namespace reprise::sim
