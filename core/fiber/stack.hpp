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

}  // namespace reprise
