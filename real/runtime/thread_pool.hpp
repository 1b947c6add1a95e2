#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "core/env/future.hpp"
#include "core/env/workers.hpp"
#include "real/runtime/loop.hpp"

namespace reprise::real {

// Threads for one kind of blocking work. One is started only when a job finds all the others busy.
class ThreadPool {
 public:
  ThreadPool(Loop& loop, const char* name, std::size_t most_threads, int niceness = 0)
      : loop_(loop), name_(name), most_threads_(most_threads), niceness_(niceness) {}
  ~ThreadPool();

  // `work` runs on a worker, and then `done` on the logic thread, where both are destroyed.
  void submit(std::function<void()> work, std::function<void()> done);

  // Completes with the Result that `work` returns.
  template <class Work, class T = decltype(std::declval<Work>()().value())>
  Future<T> run(Work work) {
    const Promise<T> promise;
    const auto result = std::make_shared<std::optional<Result<T>>>();
    submit([result, work = std::move(work)] { result->emplace(work()); },
           [result, promise] { promise.complete(std::move(**result)); });
    return promise.future();
  }

  // Calls `done` once all jobs that were submitted before it are finished, which may be at once.
  void after_present_jobs(std::function<void()> done);

  bool idle() const { return unfinished_ == 0; }
  std::uint64_t jobs_so_far() const { return last_job_; }
  bool has_threads() const { return most_threads_ > 0; }

 private:
  struct Job {
    std::function<void()> work;
    std::function<void()> done;
    std::uint64_t number;
  };

  struct Waiter {
    std::function<void()> done;
    std::uint64_t last_job;
    std::size_t jobs_left;
  };

  void serve();
  void finish(const Job& job);
  std::unique_ptr<Job> next_job();

  Loop& loop_;
  const char* name_;
  std::size_t most_threads_;
  int niceness_;
  std::vector<std::thread> threads_;
  std::size_t unfinished_ = 0;
  std::uint64_t last_job_ = 0;
  std::deque<Waiter> waiters_;

  std::mutex mutex_;
  std::condition_variable news_;
  std::deque<std::unique_ptr<Job>> queue_;
  bool stopping_ = false;
};

class PoolWorkers final : public Workers {
 public:
  explicit PoolWorkers(ThreadPool& pool) : pool_(pool) {}

  Future<void> run(std::function<void()> job) override {
    const Promise<void> promise;
    pool_.submit(std::move(job), [promise] { promise.complete({}); });
    return promise.future();
  }

 private:
  ThreadPool& pool_;
};

// Apart, so that no kind of work queues behind another.
struct ThreadPools {
  ThreadPools(Loop& loop, std::size_t io_threads);

  bool idle() const;
  // Whether so many bytes are received, decrypted, written, read, encrypted or sent by `transfers`,
  // and not by the logic thread.
  bool is_large_transfer(std::size_t bytes) const;

  ThreadPool syncs;
  ThreadPool files;
  ThreadPool warming;  // Gives way to all others for a core.
  ThreadPool lookups;
  ThreadPool computation;
  ThreadPool transfers;
};

}  // namespace reprise::real
