#pragma once

#include <cstddef>
#include <memory>

#include "core/base/bytes.hpp"

namespace reprise::real {

// Memory that nobody has initialised.
struct Buffer {
  std::shared_ptr<char[]> memory;
  std::size_t capacity = 0;

  char* at(std::size_t position) const { return memory.get() + position; }
  Bytes share(std::size_t position, std::size_t size) const {
    return {memory, {at(position), size}};
  }
};

// Keeps large buffers for their next use: malloc would give them back to the kernel, and faulting
// fresh pages in costs more than filling them. A buffer may be released on any thread, and after
// the pool is gone.
class BufferPool {
 public:
  BufferPool();

  Buffer acquire(std::size_t at_least);

 private:
  class Shelves;
  std::shared_ptr<Shelves> shelves_;
};

}  // namespace reprise::real
