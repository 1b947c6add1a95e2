#pragma once

#include <span>

#include "net/client/client_settings.hpp"

namespace reprise::client {

// Every client has the first. Each is sorted by name.
std::span<const Declared<ClientSettings>> declared_client_settings();
std::span<const Declared<ProducerSettings>> declared_producer_settings();
std::span<const Declared<ConsumerSettings>> declared_consumer_settings();

}  // namespace reprise::client
