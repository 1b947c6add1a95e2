#include "sim/cluster/triggers.hpp"

#include <utility>

namespace reprise::sim {

void Triggers::arm(Trigger trigger, std::function<void()> action) {
  armed_.push_back({std::move(trigger), std::move(action)});
}

void Triggers::announce(EventKind event, std::string_view subject) {
  for (auto& [trigger, action] : armed_) {
    const bool matches = trigger.subject.empty() || trigger.subject == subject;
    if (trigger.event == event && matches && --trigger.nth == 0) action();
  }
  armed_.remove_if([](const Armed& armed) { return armed.trigger.nth == 0; });
}

}  // namespace reprise::sim
