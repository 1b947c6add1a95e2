// Writes an invoice for each order.
#pragma once

#include <functional>

#include <reprise/client.hpp>

namespace billing {

enum class Commit { before_processing, after_processing };

void run(const reprise::Context& context, Commit commit, const std::function<bool()>& is_running);

}  // namespace billing
