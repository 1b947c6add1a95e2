#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/base/ids.hpp"
#include "core/base/settings.hpp"
#include "core/env/network.hpp"

namespace reprise {

struct ListenerSettings {
  std::string name;  // In capitals.
  Address bind;
  Address advertised;  // An empty host stands for the machine's name, port 0 for the bound port.
  bool is_controller = false;

  bool operator==(const ListenerSettings&) const = default;
};

// What a node is told at start-up. Get one from load_broker_settings(): the defaults are in the
// table.
struct BrokerSettings {
  NodeId node_id;
  std::string log_dir;
  std::vector<ListenerSettings> listeners;  // At least one is for clients.
  std::optional<Address> http_listener;
  std::optional<std::string> rack;
  bool auto_create_topics = false;
  bool delete_topic_enable = false;
  std::int64_t num_partitions = 0;
  std::int64_t default_replication_factor = 0;  // 0: not set.
  std::int64_t socket_request_max_bytes = 0;
  std::int64_t fetch_max_bytes = 0;
  std::int64_t journal_bytes = 0;                    // Of each of two files. 0: no journal.
  std::chrono::milliseconds connections_max_idle{};  // Up to 2^63-1: use Clock::after().
  std::chrono::milliseconds retention_check_interval{};
  std::chrono::milliseconds checkpoint_interval{};
  std::chrono::milliseconds producer_id_expiration{};
  SettingValues values;  // All that was given, secrets included: the `file` of SettingLayers.
};

struct LoadedSettings {
  BrokerSettings settings;
  std::vector<std::string> notices;   // What is ignored.
  std::vector<std::string> warnings;  // What looks like a mistake.
};

// Of two assignments to one key, the later wins. An error is invalid_config, and names the origin,
// the key and the fix.
Result<LoadedSettings> load_broker_settings(std::span<const SettingAssignment> assignments);

// Whether the key is a broker setting, honoured or not.
bool is_broker_setting(std::string_view key);

// Those that are fixed at start-up, sorted by name. The others are the defaults for topics.
std::span<const Declared<BrokerSettings>> declared_broker_settings();

}  // namespace reprise
