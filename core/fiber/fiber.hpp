#pragma once

#include <functional>

#include "core/fiber/stack.hpp"

namespace boost::fibers {
class context;  // NOLINT(readability-identifier-naming)
}

namespace reprise {

// A Boost.Fiber fiber that switches only to and from its thread's main context, the hub, which is
// the event loop. Boost.Fiber's own waits are never used: they read the real clock, and cannot be
// cancelled.
class Fiber {
 public:
  explicit Fiber(std::function<void()> body);
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;
  // A fiber that has not ended is abandoned: it never unwinds, and what it holds is leaked.
  ~Fiber();

  // From the hub. Returns when the fiber suspends or ends.
  void resume();
  // From a fiber. Returns when the hub resumes it.
  static void suspend();

  bool ended() const { return ended_; }

 private:
  // The C++ runtime keeps these by thread. Unless each fiber has its own, two that wait inside
  // catch blocks rethrow each other's exceptions.
  struct Exceptions {
    void* caught = nullptr;
    unsigned uncaught = 0;
  };

  void swap_exceptions();
  template <class Visit>
  void visit_stack(const Visit& visit);

  Stack stack_ = acquire_stack();
  boost::fibers::context* context_ = nullptr;
  Exceptions exceptions_;
  [[maybe_unused]] void* sanitizer_state_ = nullptr;
  bool ended_ = false;
};

}  // namespace reprise
