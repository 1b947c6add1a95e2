#pragma once

#include <cstddef>

namespace reprise {

// A task's stack, with a guard page below it. Only the pages that it touches cost memory.
struct Stack {
  static constexpr std::size_t size = 256 * 1024;
  char* bottom = nullptr;
};

// Stacks are pooled by thread, because mapping a fresh one costs thirty times a spawn.
Stack acquire_stack();
void release_stack(Stack stack);

// The stack stays mapped for good, because others may point into it. LeakSanitizer is told that
// what it holds is kept on purpose; `fake_stack` is where AddressSanitizer has its frames' locals.
void abandon_stack(Stack stack, void* fake_stack);

}  // namespace reprise
