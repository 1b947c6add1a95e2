// How the client reports what can go wrong in the ordinary course of things.
#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>

namespace reprise::inline v1 {

struct ClientError {
  std::int16_t code = -1;  // Kafka's,
  std::string name;        // and as Kafka spells it: "REQUEST_TIMED_OUT".
  std::string message;
  bool is_retriable = false;
};

// Thrown for wrong settings, and by value() on a failure.
class ClientException : public std::runtime_error {
 public:
  explicit ClientException(ClientError error)
      : std::runtime_error(error.message), error_(std::move(error)) {}

  const ClientError& error() const { return error_; }

 private:
  ClientError error_;
};

// A value, or the reason why there is none.
template <class T = void>
class [[nodiscard]] Expected {
 public:
  Expected(T value) : state_(std::in_place_index<0>, std::move(value)) {}
  Expected(ClientError error) : state_(std::in_place_index<1>, std::move(error)) {}

  bool has_value() const { return state_.index() == 0; }
  explicit operator bool() const { return has_value(); }
  const ClientError& error() const { return std::get<1>(state_); }

  const T& value() const& {
    if (!has_value()) throw ClientException{error()};
    return std::get<0>(state_);
  }
  T value() && {
    if (!has_value()) throw ClientException{error()};
    return std::get<0>(std::move(state_));
  }
  const T& operator*() const& { return value(); }
  T operator*() && { return std::move(*this).value(); }
  const T* operator->() const { return &value(); }

 private:
  std::variant<T, ClientError> state_;
};

template <>
class [[nodiscard]] Expected<void> {
 public:
  Expected() = default;
  Expected(ClientError error) : error_(std::move(error)) {}

  bool has_value() const { return !error_; }
  explicit operator bool() const { return has_value(); }
  const ClientError& error() const { return error_.value(); }

  void value() const {
    if (error_) throw ClientException{*error_};
  }

 private:
  std::optional<ClientError> error_;
};

}  // namespace reprise::inline v1
