#pragma once

#include <functional>
#include <list>
#include <string_view>

#include "sim/cluster/plan.hpp"

namespace reprise::sim {

class Actor;

// What waits for something to happen in a node.
class Triggers {
 public:
  using Action = std::function<void(Actor& node)>;
  using Filter = std::function<bool(const Actor& node)>;

  // The action is called once, from the midst of the node, so it should only schedule its work.
  // With a filter, only the events of the nodes that pass it count.
  void arm(Trigger trigger, Action action, Filter filter = {});
  void announce(Actor& node, EventKind event, std::string_view subject = {});

 private:
  struct Armed {
    Trigger trigger;
    Action action;
    Filter filter;
  };

  std::list<Armed> armed_;
};

}  // namespace reprise::sim
