#include "real/runtime/loop.hpp"

#include <csignal>
#include <utility>

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>

namespace reprise::real {
namespace {

namespace asio = boost::asio;
using AsioError = boost::system::error_code;
using AsioStream = asio::posix::basic_stream_descriptor<asio::io_context::executor_type>;

// Asking for events is a system call, so tasks that keep waking each other go on this long first.
// Events then get as long.
constexpr std::chrono::microseconds longest_slice{250};

auto unless_aborted(std::function<void()> callback) {
  return [callback = std::move(callback)](const AsioError& error) {
    if (error != asio::error::operation_aborted) callback();
  };
}

}  // namespace

struct Loop::Asio {
  asio::io_context context{1};
  asio::executor_work_guard<asio::io_context::executor_type> guard{context.get_executor()};
  asio::steady_timer timer{context};
  std::optional<asio::signal_set> signals;
};

Loop::Loop() : asio_(std::make_unique<Asio>()) {}

Loop::~Loop() = default;

Instant Loop::now() const {
  return Instant{std::chrono::steady_clock::now().time_since_epoch()};
}

Timestamp Loop::wall() const {
  const auto since_1970 = std::chrono::system_clock::now().time_since_epoch();
  return {std::chrono::floor<std::chrono::milliseconds>(since_1970).count()};
}

Clock::Timer Loop::wake_at(Instant due, Task& task) {
  return call_at(due, [&task] { task.wake(); });
}

Clock::Timer Loop::call_at(Instant due, std::function<void()> action) {
  const Timer timer{due, ++last_timer_};
  timers_.emplace(timer, std::move(action));
  return timer;
}

void Loop::run_tasks() {
  run_until([this] { return scheduler_.task_count() == 0; });
}

void Loop::run_until(const std::function<bool()>& holds) {
  for (run_slice(); !holds(); run_slice()) {
    if (scheduler_.ready_count() == 0) {
      arm_timer();
      asio_->context.run_one();
    } else {
      poll();
    }
  }
}

// Asio's own poll() goes on for as long as packets keep arriving.
void Loop::poll() {
  arm_timer();
  const Instant end = now() + longest_slice;
  while (asio_->context.poll_one() > 0) {
    if (now() >= end) return;
  }
}

void Loop::post(std::function<void()> action) {
  asio::post(asio_->context, std::move(action));
}

void Loop::catch_stop_signal(std::function<void(int)> caught) {
  asio_->signals.emplace(asio_->context, SIGTERM, SIGINT);
  asio_->signals->async_wait(
      [this, caught = std::move(caught)](const AsioError& error, int number) {
        if (error) return;
        asio_->signals->clear();
        caught(number);
      });
}

void Loop::run_slice() {
  if (scheduler_.ready_count() == 0) return;
  const Instant end = now() + longest_slice;
  do {
    for (std::size_t left = scheduler_.ready_count(); left > 0; --left) scheduler_.resume(0);
  } while (scheduler_.ready_count() > 0 && now() < end);
}

// Most timers are deadlines that get cancelled. Setting the kernel's timer is a system call, so it
// is only ever moved forward, and may go off for nothing.
void Loop::arm_timer() {
  if (timers_.empty()) return;
  const Instant due = timers_.begin()->first.due;
  if (armed_for_ && *armed_for_ <= due) return;
  armed_for_ = due;
  asio_->timer.expires_at(std::chrono::steady_clock::time_point{due.time_since_epoch()});
  asio_->timer.async_wait(unless_aborted([this] { fire_timers(); }));
}

void Loop::fire_timers() {
  armed_for_.reset();
  const Instant time = now();
  while (!timers_.empty() && timers_.begin()->first.due <= time) {
    timers_.extract(timers_.begin()).mapped()();
  }
}

struct Watched::Stream : AsioStream {
  using AsioStream::AsioStream;
};

Watched::Watched(Loop& loop)
    : stream_(std::make_unique<Stream>(loop.asio_->context.get_executor())) {}

Watched::~Watched() = default;

std::unique_ptr<Watched> Watched::watch(Loop& loop, Descriptor descriptor) {
  std::unique_ptr<Watched> watched{new Watched{loop}};
  AsioError error;
  if (watched->stream_->assign(descriptor.get(), error)) return nullptr;
  watched->number_ = descriptor.release();
  return watched;
}

void Watched::when_readable(std::function<void()> callback) {
  stream_->async_wait(AsioStream::wait_read, unless_aborted(std::move(callback)));
}

void Watched::when_writable(std::function<void()> callback) {
  stream_->async_wait(AsioStream::wait_write, unless_aborted(std::move(callback)));
}

}  // namespace reprise::real
