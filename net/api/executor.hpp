// The public clients are called from anywhere, and the ones behind them belong to tasks. An
// Executor carries calls across. Each world has its own.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <type_traits>
#include <utility>

#include "core/env/env.hpp"

namespace reprise::inline v1 {

class Executor {
 public:
  using Job = std::function<void(const Env&)>;

  virtual ~Executor() = default;

  // Runs the job in a task, after all that was posted, and waits for it. Passes on what it throws.
  virtual void run(const Job& job) = 0;
  // Does not wait for the job, which must neither wait nor throw.
  virtual void post(Job job) = 0;
  // From a job that is being run: calls the user's code where its caller waits.
  virtual void call_back(const std::function<void()>& callback) { callback(); }
  // As run(), for destructors. It works even if the world has ended.
  virtual void dispose(const std::function<void()>& destroy) noexcept = 0;
  // False where run() would wait for itself.
  virtual bool may_wait() const { return callbacks_ == 0; }

  // Lives in a task, around a callback of the user's that holds up a client's own work.
  class NoWaiting {
   public:
    explicit NoWaiting(Executor& executor) : executor_(executor) { ++executor_.callbacks_; }
    NoWaiting(const NoWaiting&) = delete;
    NoWaiting& operator=(const NoWaiting&) = delete;
    ~NoWaiting() { --executor_.callbacks_; }

   private:
    Executor& executor_;
  };

  template <std::invocable<const Env&> Question>
  auto ask(const Question& question) {
    std::optional<std::invoke_result_t<Question, const Env&>> answer;
    run([&](const Env& env) { answer.emplace(question(env)); });
    return std::move(*answer);
  }

 protected:
  void refuse_unless_may_wait() const {
    if (!may_wait()) throw std::logic_error{"a delivery callback or partitioner must not wait"};
  }

 private:
  int callbacks_ = 0;
};

// Owns a client that is made, used and destroyed in tasks.
template <class Client>
class Resident {
 public:
  template <class... Arguments>
  explicit Resident(std::shared_ptr<Executor> executor, const Arguments&... arguments)
      : executor_(std::move(executor)),
        client_(executor_->ask([&](const Env& env) { return new Client{env, arguments...}; })) {}
  Resident(const Resident&) = delete;
  Resident& operator=(const Resident&) = delete;
  ~Resident() {
    executor_->dispose([this] { delete client_; });
  }

  template <std::invocable<Client&> Action>
  auto with(const Action& action) const {
    if constexpr (std::is_void_v<std::invoke_result_t<Action, Client&>>) {
      executor_->run([&](const Env& /*env*/) { std::invoke(action, *client_); });
    } else {
      return executor_->ask([&](const Env& /*env*/) { return std::invoke(action, *client_); });
    }
  }

  const std::shared_ptr<Executor>& executor() const { return executor_; }
  Client& in_task() const { return *client_; }

 private:
  std::shared_ptr<Executor> executor_;
  Client* client_;  // Only the executor can tell whether it is still safe to delete.
};

}  // namespace reprise::inline v1
