#include "core/env/signal.hpp"

namespace reprise {

// Never inlined: g++ does not see that a watch unlinks itself, and warns of a dangling pointer.
[[gnu::noinline]] Watch::Watch(Signal& signal, Task& task) : task_(task) {
  signal.watches_.push_back(*this);
}

}  // namespace reprise
