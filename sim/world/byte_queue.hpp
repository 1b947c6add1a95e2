#pragma once

#include <deque>

#include "core/base/bytes.hpp"

namespace reprise::sim {

// Removes up to so many bytes from the front. They are copied only if they span several pieces.
Bytes take_front(std::deque<Bytes>& pieces, std::size_t at_most);

}  // namespace reprise::sim
