// What the fuzzers feed. docs/testing.md says how to run them.
#pragma once

#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/bytes.hpp"

namespace reprise::fuzz {

using Seeds = std::vector<std::string>;

struct Target {
  std::string_view name;
  // Throws, or dies, at a finding. Returns whether the input got all the way: whether it was
  // accepted, as a rule.
  bool (*take)(ByteView input);
  // Inputs to start from.
  Seeds (*seeds)();
  // If an input takes long, blind changes to its bytes are too few to get far. This makes up
  // something to add to it.
  std::string (*invent)(std::uint64_t seed) = nullptr;
};

std::span<const Target> all_targets();
// Null if there is none.
const Target* find_target(std::string_view name);

inline void require(bool holds, const std::string& what) {
  if (!holds) throw std::logic_error{"it is not so that " + what};
}

bool take_requests(ByteView input);
Seeds seeds_of_requests();
std::string invent_requests(std::uint64_t seed);
bool take_responses(ByteView input);
bool take_damage(ByteView input);
Seeds seeds_of_edits();
std::string invent_edit(std::uint64_t seed);
bool take_batch(ByteView input);
Seeds seeds_of_batches();
bool take_http(ByteView input);
Seeds seeds_of_http();
bool take_login(ByteView input);
Seeds seeds_of_logins();
bool take_settings(ByteView input);
Seeds seeds_of_settings();
bool take_scenario(ByteView input);
Seeds seeds_of_scenarios();

}  // namespace reprise::fuzz
