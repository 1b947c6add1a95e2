// Finding the errors in a response.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/result.hpp"

namespace reprise::client {

// Of a response, or of any part of one.
template <class Answer>
Result<void> check_answer(const Answer& answer) {
  if constexpr (requires { answer.error; }) {
    Error error{answer.error, std::string{name_of(answer.error)}};
    if constexpr (requires { answer.error_message; }) {
      error.message = answer.error_message.value_or(error.message);
    }
    if (error.code != ErrorCode::none) return error;
  }
  return {};
}

// Of a response to a request about one thing.
template <class Answer>
Result<Answer> sole_answer(const std::vector<Answer>& answers) {
  if (answers.size() != 1) {
    return fail(ErrorCode::network_exception, "one question got {} answers", answers.size());
  }
  TRY(check_answer(answers.front()));
  return answers.front();
}

template <class Response>
Result<typename Response::Partition> sole_partition(const Response& response) {
  const auto topic = TRY(sole_answer(response.topics));
  return sole_answer(topic.partitions);
}

// An error that will stay matters more than one that may pass, and that more than its echo.
inline int gravity_of(ErrorCode code) {
  if (code == ErrorCode::none) return 0;
  if (code == ErrorCode::operation_not_attempted) return 1;
  return is_retriable(code) ? 2 : 3;
}

// The gravest error of a response and of all its parts.
template <class Answer>
Result<void> check_all(const Answer& answer) {
  Result<void> gravest = check_answer(answer);
  [[maybe_unused]] const auto consider = [&](const auto& parts) {
    for (const auto& part : parts) {
      Result<void> checked = check_all(part);
      if (gravity_of(checked.code()) > gravity_of(gravest.code())) gravest = std::move(checked);
    }
  };
  if constexpr (requires { answer.coordinators; }) consider(answer.coordinators);
  if constexpr (requires { answer.groups; }) consider(answer.groups);
  if constexpr (requires { answer.transactions; }) consider(answer.transactions);
  if constexpr (requires { answer.topics.begin(); }) consider(answer.topics);
  if constexpr (requires { answer.partitions; }) consider(answer.partitions);
  return gravest;
}

}  // namespace reprise::client
