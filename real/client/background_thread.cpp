// The real Context: an event loop in a thread of its own, behind calls that block.
#include <condition_variable>
#include <csignal>
#include <exception>
#include <future>
#include <map>
#include <mutex>
#include <thread>

#include <reprise/context.hpp>

#include "core/env/wait.hpp"
#include "net/api/executor.hpp"
#include "real/runtime/loop.hpp"
#include "real/runtime/runtime.hpp"

namespace reprise::real {
namespace {

// A thread that waits for a job, and meanwhile runs what the job asks it to.
class Caller {
 public:
  void await_end() {
    std::unique_lock lock{mutex_};
    while (true) {
      news_.wait(lock, [this] { return has_ended_ || errand_; });
      if (has_ended_) break;
      const std::function<void()> errand = std::exchange(errand_, nullptr);
      lock.unlock();
      errand();
      lock.lock();
    }
    if (thrown_) std::rethrow_exception(thrown_);
  }

  void ask(std::function<void()> errand) {
    const std::scoped_lock lock{mutex_};
    errand_ = std::move(errand);
    news_.notify_one();
  }

  // It notifies under the lock, because the Caller is gone once its thread has seen this.
  void end(std::exception_ptr thrown) {
    const std::scoped_lock lock{mutex_};
    thrown_ = std::move(thrown);
    has_ended_ = true;
    news_.notify_one();
  }

 private:
  std::mutex mutex_;
  std::condition_variable news_;
  std::function<void()> errand_;
  std::exception_ptr thrown_;
  bool has_ended_ = false;
};

std::exception_ptr thrown_by(const std::function<void()>& action) {
  try {
    action();
    return nullptr;
  } catch (...) {
    return std::current_exception();
  }
}

class BackgroundThread final : public Executor {
 public:
  BackgroundThread() {
    std::promise<void> started;
    std::future<void> has_started = started.get_future();
    thread_ = std::jthread{[this, started = std::move(started)]() mutable { serve(started); }};
    has_started.get();
  }

  ~BackgroundThread() override {
    post([this](const Env& /*env*/) { must_stop_ = true; });
    thread_.join();
  }

  void run(const Job& job) override {
    refuse_unless_may_wait();
    Caller caller;
    post([&](const Env& env) { env.tasks.spawn([&] { work_for(caller, job); }); });
    caller.await_end();
  }

  // Many at a time, so that a busy sender does not wake the loop for each.
  void post(Job job) override {
    if (!may_wait()) return job(runtime_->env());  // So that a close under way sees it.
    const std::scoped_lock lock{mutex_};
    if (mailbox_.empty()) runtime_->loop().post([this] { empty_mailbox(); });
    mailbox_.push_back(std::move(job));
  }

  void call_back(const std::function<void()>& callback) override {
    const Env& env = runtime_->env();
    std::exception_ptr thrown;
    const Promise<void> returned;
    callers_.at(&env.tasks.current())->ask([&] {
      thrown = thrown_by(callback);
      post([&returned](const Env& /*env*/) { returned.complete({}); });
    });
    await(env, returned.future()).value();
    if (thrown) std::rethrow_exception(thrown);
  }

  // NOLINTNEXTLINE(bugprone-exception-escape): run() refuses only what the invariant has.
  void dispose(const std::function<void()>& destroy) noexcept override {
    invariant(may_wait(), "no delivery callback holds the last reference to a client");
    run([&](const Env& /*env*/) { destroy(); });
  }

  bool may_wait() const override { return std::this_thread::get_id() != thread_.get_id(); }

 private:
  void serve(std::promise<void>& started) {
    sigset_t all;
    ::sigfillset(&all);
    ::pthread_sigmask(SIG_BLOCK, &all, nullptr);  // They are for the program's own threads.
    std::optional<Runtime> runtime;
    const RuntimeOptions options{.log_level = Level::warning, .is_embedded = true};
    if (auto thrown = thrown_by([&] { runtime_ = &runtime.emplace(options); })) {
      return started.set_exception(std::move(thrown));
    }
    started.set_value();
    runtime->loop().run_until([this] { return must_stop_; });
    runtime->loop().run_tasks();
  }

  void empty_mailbox() {
    std::vector<Job> jobs;
    {
      const std::scoped_lock lock{mutex_};
      jobs.swap(mailbox_);
    }
    for (const Job& job : jobs) job(runtime_->env());
  }

  void work_for(Caller& caller, const Job& job) {
    const Env& env = runtime_->env();
    const Task* task = &env.tasks.current();
    callers_[task] = &caller;
    std::exception_ptr thrown = thrown_by([&] { job(env); });
    callers_.erase(task);
    caller.end(std::move(thrown));
  }

  std::mutex mutex_;
  std::vector<Job> mailbox_;

  // The rest is the thread's own.
  Runtime* runtime_ = nullptr;
  std::map<const Task*, Caller*> callers_;
  bool must_stop_ = false;
  std::jthread thread_;
};

}  // namespace
}  // namespace reprise::real

namespace reprise::inline v1 {

Context::Context(Properties defaults)
    : Context(std::make_shared<real::BackgroundThread>(), std::move(defaults)) {}

}  // namespace reprise::inline v1
