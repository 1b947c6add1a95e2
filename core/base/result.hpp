#pragma once

#include <concepts>
#include <optional>
#include <utility>
#include <variant>

#include "core/base/error.hpp"
#include "core/base/invariant.hpp"

namespace reprise {

// A value, or the reason why there is none.
template <class T>
class [[nodiscard]] Result {
 public:
  template <std::convertible_to<T> U = T>
  Result(U&& value) : state_(std::in_place_index<0>, std::forward<U>(value)) {}
  Result(Error error) : state_(std::in_place_index<1>, std::move(error)) {}

  bool ok() const { return state_.index() == 0; }
  explicit operator bool() const { return ok(); }
  ErrorCode code() const { return ok() ? ErrorCode::none : error().code; }

  const Error& error() const {
    invariant(!ok(), "only a failed result has an error");
    return *std::get_if<1>(&state_);
  }

  T& value() & { return *checked(std::get_if<0>(&state_)); }
  const T& value() const& { return *checked(std::get_if<0>(&state_)); }
  T value() && { return std::move(value()); }

  T& operator*() & { return value(); }
  const T& operator*() const& { return value(); }
  T* operator->() { return &value(); }
  const T* operator->() const { return &value(); }

 private:
  template <class Pointer>
  Pointer checked(Pointer pointer) const {
    if (pointer == nullptr) invariant_failed(error().message);
    return pointer;
  }

  std::variant<T, Error> state_;
};

template <>
class [[nodiscard]] Result<void> {
 public:
  Result() = default;
  Result(Error error) : error_(std::move(error)) {}

  bool ok() const { return !error_; }
  explicit operator bool() const { return ok(); }
  ErrorCode code() const { return ok() ? ErrorCode::none : error_->code; }

  const Error& error() const {
    invariant(!ok(), "only a failed result has an error");
    return *error_;
  }

  void value() const {
    if (error_) invariant_failed(error_->message);
  }

 private:
  std::optional<Error> error_;
};

}  // namespace reprise

// Yields the value of a Result, or returns its error from the enclosing function.
#define TRY(...)                      \
  __extension__({                     \
    auto tried = (__VA_ARGS__);       \
    if (!tried) return tried.error(); \
    std::move(tried).value();         \
  })
