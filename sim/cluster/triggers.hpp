#pragma once

#include <functional>
#include <list>
#include <string_view>

#include "sim/cluster/plan.hpp"

namespace reprise::sim {

// What waits for something to happen in a node.
class Triggers {
 public:
  // The action is called once, from the midst of the node, so it should only schedule its work.
  void arm(Trigger trigger, std::function<void()> action);
  void announce(EventKind event, std::string_view subject = {});

 private:
  struct Armed {
    Trigger trigger;
    std::function<void()> action;
  };

  std::list<Armed> armed_;
};

}  // namespace reprise::sim
