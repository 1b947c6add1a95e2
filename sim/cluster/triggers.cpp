#include "sim/cluster/triggers.hpp"

#include <utility>

namespace reprise::sim {

void Triggers::arm(Trigger trigger, Action action, Filter filter) {
  armed_.push_back({std::move(trigger), std::move(action), std::move(filter)});
}

void Triggers::announce(Actor& node, EventKind event, std::string_view subject) {
  for (auto& [trigger, action, filter] : armed_) {
    if (trigger.event != event) continue;
    if (!trigger.subject.empty() && trigger.subject != subject) continue;
    if (filter && !filter(node)) continue;
    if (--trigger.nth == 0) action(node);
  }
  armed_.remove_if([](const Armed& armed) { return armed.trigger.nth == 0; });
}

}  // namespace reprise::sim
