#include "real/runtime/thread_pool.hpp"

#include <algorithm>
#include <system_error>
#include <tuple>
#include <utility>

#include <pthread.h>
#include <unistd.h>

namespace reprise::real {

ThreadPool::~ThreadPool() {
  {
    const std::lock_guard lock{mutex_};
    stopping_ = true;
  }
  news_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void ThreadPool::submit(std::function<void()> work, std::function<void()> done) {
  auto job = std::make_unique<Job>(Job{std::move(work), std::move(done), ++last_job_});
  {
    const std::lock_guard lock{mutex_};
    queue_.push_back(std::move(job));
  }
  news_.notify_one();
  if (++unfinished_ <= threads_.size() || threads_.size() == most_threads_) return;
  try {
    threads_.emplace_back([this] { serve(); });
  } catch (const std::system_error&) {
    // A container may cap its threads. Those that we have will get to the job.
    invariant(!threads_.empty(), "the system allows a thread for each kind of work");
  }
}

void ThreadPool::after_present_jobs(std::function<void()> done) {
  if (idle()) return done();
  waiters_.push_back({std::move(done), last_job_, unfinished_});
}

void ThreadPool::serve() {
  pthread_setname_np(pthread_self(), name_);
  std::ignore = ::nice(niceness_);  // On Linux, of this thread alone.
  while (std::unique_ptr<Job> job = next_job()) {
    job->work();
    // A bare pointer, so that no copy of the callback can be the one to destroy the job here.
    loop_.post([this, finished = job.release()] { finish(*std::unique_ptr<Job>{finished}); });
  }
}

void ThreadPool::finish(const Job& job) {
  --unfinished_;
  for (Waiter& waiter : waiters_) {
    if (job.number <= waiter.last_job) --waiter.jobs_left;
  }
  job.done();
  while (!waiters_.empty() && waiters_.front().jobs_left == 0) {
    const Waiter waiter = std::move(waiters_.front());
    waiters_.pop_front();
    waiter.done();
  }
}

std::unique_ptr<ThreadPool::Job> ThreadPool::next_job() {
  std::unique_lock lock{mutex_};
  news_.wait(lock, [this] { return stopping_ || !queue_.empty(); });
  if (queue_.empty()) return nullptr;
  std::unique_ptr<Job> job = std::move(queue_.front());
  queue_.pop_front();
  return job;
}

ThreadPools::ThreadPools(Loop& loop, std::size_t io_threads)
    : syncs(loop, "reprise-sync", 16),
      files(loop, "reprise-file", 8),
      warming(loop, "reprise-warm", 8, 10),
      lookups(loop, "reprise-lookup", 4),
      computation(loop, "reprise-compute", std::max(1U, std::thread::hardware_concurrency())),
      transfers(loop, "reprise-io", io_threads) {}

bool ThreadPools::idle() const {
  return syncs.idle() && files.idle() && warming.idle() && lookups.idle() && computation.idle() &&
         transfers.idle();
}

bool ThreadPools::is_large_transfer(std::size_t bytes) const {
  // Copying this much costs the logic thread about twice what a hop to a worker and back does.
  constexpr std::size_t least = 64 * 1024;
  return transfers.has_threads() && bytes >= least;
}

}  // namespace reprise::real
