#include "tests/fuzz/targets.hpp"

#include <algorithm>

namespace reprise::fuzz {
namespace {

constexpr Target target_table[] = {
    {"requests", take_requests, seeds_of_requests, invent_requests},
    {"responses", take_responses, seeds_of_edits, invent_edit},
    {"batches", take_batch, seeds_of_batches},
    {"recovery", take_damage, seeds_of_edits, invent_edit},
    {"settings", take_settings, seeds_of_settings},
    {"scenarios", take_scenario, seeds_of_scenarios},
    {"logins", take_login, seeds_of_logins},
    {"http", take_http, seeds_of_http},
};

}  // namespace

std::span<const Target> all_targets() {
  return target_table;
}

const Target* find_target(std::string_view name) {
  const auto* found = std::ranges::find(target_table, name, &Target::name);
  return found == std::end(target_table) ? nullptr : found;
}

}  // namespace reprise::fuzz
