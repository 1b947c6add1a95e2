#include "core/fiber/stack.hpp"

#include <span>
#include <vector>

#include <sanitizer/asan_interface.h>
#include <sanitizer/lsan_interface.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/base/invariant.hpp"

namespace reprise {
namespace {

constexpr std::size_t most_pooled_stacks = 256;

std::size_t guard_size() {
  return static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
}

// A guard made by mprotect splits the mapping, and the kernel allows some 65,000 mappings. Linux
// 6.13 has guards that do not.
void install_guard(void* page) {
  constexpr int madv_guard_install = 102;
  if (madvise(page, guard_size(), madv_guard_install) == 0) return;
  invariant(mprotect(page, guard_size(), PROT_NONE) == 0, "vm.max_map_count allows another task");
}

Stack map_stack() {
  void* memory = mmap(nullptr, guard_size() + Stack::size, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK | MAP_NORESERVE, -1, 0);
  invariant(memory != MAP_FAILED, "there is memory for another task");
  install_guard(memory);
  return {static_cast<char*>(memory) + guard_size()};
}

void unmap_stack(Stack stack) {
  munmap(stack.bottom - guard_size(), guard_size() + Stack::size);
}

struct StackPool {
  std::vector<Stack> idle;

  ~StackPool() {
    for (const Stack stack : idle) unmap_stack(stack);
  }
};

thread_local StackPool stack_pool;

}  // namespace

Stack acquire_stack() {
  if (stack_pool.idle.empty()) return map_stack();
  const Stack stack = stack_pool.idle.back();
  stack_pool.idle.pop_back();
  return stack;
}

void release_stack(Stack stack) {
  // A fiber's outermost frames never return, so their poison would stay.
  ASAN_UNPOISON_MEMORY_REGION(stack.bottom, Stack::size);
  if (stack_pool.idle.size() < most_pooled_stacks) {
    stack_pool.idle.push_back(stack);
  } else {
    unmap_stack(stack);
  }
}

[[gnu::no_sanitize_address]] void abandon_stack([[maybe_unused]] Stack stack,
                                                [[maybe_unused]] void* fake_stack) {
#ifdef REPRISE_SANITIZE
  __lsan_register_root_region(stack.bottom, Stack::size);
  const std::span words{reinterpret_cast<void**>(stack.bottom), Stack::size / sizeof(void*)};
  for (void* word : words) {
    void* begin = nullptr;
    void* end = nullptr;
    if (__asan_addr_is_in_fake_stack(fake_stack, word, &begin, &end) == nullptr) continue;
    __lsan_register_root_region(begin, static_cast<char*>(end) - static_cast<char*>(begin));
  }
#endif
}

}  // namespace reprise
