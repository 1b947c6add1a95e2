#include "core/fiber/fiber.hpp"

#include <utility>

#include <boost/fiber/algo/algorithm.hpp>
#include <boost/fiber/context.hpp>
#include <boost/fiber/fiber.hpp>
#include <boost/fiber/operations.hpp>
#include <cxxabi.h>
#include <sanitizer/common_interface_defs.h>

#include "core/base/invariant.hpp"

namespace reprise {
namespace {

using Context = boost::fibers::context;

// Decides nothing: a fiber that stops goes back to the hub, and a hub that stops lets Boost's
// dispatcher free the fibers that have ended.
class HubAlgorithm final : public boost::fibers::algo::algorithm {
 public:
  explicit HubAlgorithm(Context*& newest) : newest_(newest) {}

  void awakened(Context* context) noexcept override {
    if (context->is_context(boost::fibers::type::dispatcher_context)) dispatcher_ = context;
    if (context->is_context(boost::fibers::type::worker_context)) newest_ = context;
  }

  Context* pick_next() noexcept override { return Context::active() == hub_ ? dispatcher_ : hub_; }
  bool has_ready_fibers() const noexcept override { return false; }
  void suspend_until(const std::chrono::steady_clock::time_point& /*due*/) noexcept override {}
  void notify() noexcept override {}

 private:
  Context* hub_ = Context::active();
  Context* dispatcher_ = nullptr;
  Context*& newest_;
};

// Boost.Fiber reveals a new fiber's context only to the algorithm, which leaves it here.
Context*& newest_context() {
  thread_local Context* newest = nullptr;
  thread_local bool installed = false;
  if (!std::exchange(installed, true)) {
    boost::fibers::use_scheduling_algorithm<HubAlgorithm>(newest);
  }
  return newest;
}

// Lends Boost the stack that the Fiber owns.
struct LentStack {
  Stack stack;

  boost::context::stack_context allocate() const {
    boost::context::stack_context context;
    context.size = Stack::size;
    context.sp = stack.bottom + Stack::size;
    return context;
  }
  void deallocate(boost::context::stack_context& /*context*/) const noexcept {}
};

}  // namespace

// A packaged Boost.Context does not tell AddressSanitizer that the stack changes, so we do.
template <class Visit>
[[gnu::no_sanitize_address]] void Fiber::visit_stack(const Visit& visit) {
#ifdef REPRISE_SANITIZE
  void* home_state = nullptr;
  const void* home_stack = nullptr;
  std::size_t home_size = 0;
  __sanitizer_start_switch_fiber(&home_state, stack_.bottom, Stack::size);
  __sanitizer_finish_switch_fiber(sanitizer_state_, &home_stack, &home_size);
#endif
  visit();
#ifdef REPRISE_SANITIZE
  __sanitizer_start_switch_fiber(ended_ ? nullptr : &sanitizer_state_, home_stack, home_size);
  __sanitizer_finish_switch_fiber(home_state, nullptr, nullptr);
#endif
}

Fiber::Fiber(std::function<void()> body) {
  Context*& newest = newest_context();
  auto run = [this, body = std::move(body)]() mutable {
    std::exchange(body, nullptr)();
    ended_ = true;
  };
  // Boost enters the new stack for a moment, and leaves a frame there.
  visit_stack([&] {
    boost::fibers::fiber{std::allocator_arg, LentStack{stack_}, std::move(run)}.detach();
  });
  context_ = newest;
}

Fiber::~Fiber() {
  if (ended_) {
    release_stack(stack_);
  } else {
    context_->detach();  // Or the thread would wait for it on exit.
    abandon_stack(stack_, sanitizer_state_);
  }
}

void Fiber::resume() {
  invariant(Context::active()->is_context(boost::fibers::type::main_context),
            "only the event loop resumes a task");
  swap_exceptions();
  visit_stack([this] {
    context_->resume();
    if (ended_) Context::active()->suspend();  // The dispatcher frees its context.
  });
  swap_exceptions();
}

void Fiber::suspend() {
  Context::active()->suspend();
}

void Fiber::swap_exceptions() {
  auto* of_thread = reinterpret_cast<Exceptions*>(abi::__cxa_get_globals());
  std::swap(of_thread->caught, exceptions_.caught);
  std::swap(of_thread->uncaught, exceptions_.uncaught);
}

}  // namespace reprise
