#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "core/env/probes.hpp"
#include "sim/world/random_stream.hpp"

namespace reprise::sim {

// Each seed opens some of the rare turns, and takes each of those now and then. If every seed took
// them all, none would get far down the ordinary road.
class SeededProbes final : public Probes {
 public:
  using Counts = std::map<std::string, std::uint64_t, std::less<>>;

  SeededProbes(std::uint64_t seed, bool rare_turns) : seed_(seed), rare_turns_(rare_turns) {}

  void reached(std::string_view branch) override;
  bool takes(std::string_view turn) override;

  // From now on the turn is taken whenever it is offered.
  void always_take(std::string_view turn);

  // How often each branch was reached and each turn taken.
  const Counts& counts() const { return counts_; }
  std::uint64_t count(std::string_view name) const;

 private:
  struct Turn {
    RandomStream random;
    std::uint64_t one_in = 0;  // 0: never.
    std::uint64_t offers = 0;
  };

  Turn& turn_named(std::string_view name);

  std::uint64_t seed_;
  bool rare_turns_;
  Counts counts_;
  std::map<std::string, Turn, std::less<>> turns_;
};

}  // namespace reprise::sim
