// The settings that say what a node does in its cluster, and who else is in it.
#pragma once

#include "core/broker/broker_settings.hpp"
#include "core/broker/given_settings.hpp"

namespace reprise {

// Fills in the roles, and the voters or bootstrap servers, of settings that have their id and their
// listeners. Where these disagree it refuses to guess: a node that starts alone when it was meant
// to join others splits their cluster in two.
Result<void> read_place_in_cluster(const GivenSettings& given, BrokerSettings& settings);

}  // namespace reprise
