#pragma once

#include <memory>
#include <optional>

#include "core/base/result.hpp"
#include "core/env/signal.hpp"

namespace reprise {

template <class T>
class Promise;

// The completion of an operation that is already under way. Dropping it abandons the result, not
// the operation. Futures and promises belong to the logic thread. See await() in wait.hpp.
template <class T>
class [[nodiscard]] Future {
 public:
  // Complete from the start, which costs no allocation.
  Future(Result<T> result) : immediate_(std::move(result)) {}
  Future(Error error) : immediate_(std::move(error)) {}

  bool ready() const { return immediate_ || shared_->result; }

  // Notified on completion. Only for a future that is not ready.
  Signal& completion() { return shared_->completion; }

  Result<T> take() {
    invariant(ready(), "a result is taken when it is ready");
    return std::move(immediate_ ? *immediate_ : *shared_->result);
  }

 private:
  friend Promise<T>;

  struct Shared {
    std::optional<Result<T>> result;
    Signal completion;
  };

  explicit Future(std::shared_ptr<Shared> shared) : shared_(std::move(shared)) {}

  std::optional<Result<T>> immediate_;
  std::shared_ptr<Shared> shared_;
};

template <class T>
class Promise {
 public:
  Future<T> future() const { return Future<T>{shared_}; }

  void complete(Result<T> result) const {
    invariant(!shared_->result, "an operation completes once");
    shared_->result = std::move(result);
    shared_->completion.notify();
  }

 private:
  using Shared = typename Future<T>::Shared;
  std::shared_ptr<Shared> shared_ = std::make_shared<Shared>();
};

}  // namespace reprise
