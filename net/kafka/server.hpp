#pragma once

#include <functional>
#include <memory>
#include <string>

#include "core/env/env.hpp"

namespace reprise::kafka {

// Hands each connection to `welcome`, which must not wait, until the calling task is cancelled.
void accept_connections(const Env& env, Listener& listener, const std::string& listener_name,
                        const std::function<void(std::shared_ptr<Connection>)>& welcome);

}  // namespace reprise::kafka
