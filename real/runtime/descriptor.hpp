#pragma once

#include <cerrno>
#include <string_view>
#include <system_error>
#include <utility>

#include <unistd.h>

#include "core/base/error.hpp"

namespace reprise::real {

// Owns a file descriptor. A negative one is none.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(other.release()) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (number_ >= 0) ::close(number_);
  }

  explicit operator bool() const { return number_ >= 0; }
  int get() const { return number_; }
  int release() { return std::exchange(number_, -1); }

 private:
  int number_;
};

// Repeats a system call for as long as a signal interrupts it.
auto uninterrupted(auto call) {
  auto result = call();
  while (result < 0 && errno == EINTR) result = call();
  return result;
}

inline std::string cause_of(int error_number) {
  return std::generic_category().message(error_number);
}

// "cannot open data/orders-0: Permission denied"
inline Error disk_error(std::string_view verb, std::string_view path, int error_number = errno) {
  return fail(ErrorCode::kafka_storage_error, "cannot {} {}: {}", verb, path,
              cause_of(error_number));
}

}  // namespace reprise::real
