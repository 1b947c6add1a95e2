// What a broker asks of the controller for the coordinators' topics.
#pragma once

#include <optional>

#include "core/broker/broker_settings.hpp"
#include "core/controller/changes.hpp"
#include "core/metadata/image.hpp"

namespace reprise {

CreateTopic plan_internal_topic(std::string_view name, const BrokerSettings& settings);

// A topic that was made while the cluster was small gains replicas as brokers join, unless its
// count is configured. The leader of each partition sees to that, one partition at a time.
std::optional<Reassign> plan_growth(const Image& image, const BrokerSettings& settings);

}  // namespace reprise
