#pragma once

#include <string_view>

#include "core/env/fact.hpp"

namespace reprise {

// What the code tells a simulator about itself. The real world uses this class as it is.
// Names are string literals.
class Probes {
 public:
  virtual ~Probes() = default;

  // Marks a rare branch, so that a sweep can say whether it ever got there.
  virtual void reached(std::string_view /*branch*/) {}

  // Offers a turn that is legal but seldom taken, such as rolling a segment early.
  virtual bool takes(std::string_view /*turn*/) { return false; }

  // Lets checkers look inside.
  virtual void witness(const Fact& /*fact*/) {}
};

}  // namespace reprise
