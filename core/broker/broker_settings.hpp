#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/access/access_settings.hpp"
#include "core/access/security.hpp"
#include "core/base/ids.hpp"
#include "core/base/settings.hpp"
#include "core/cleaner/cleaner_settings.hpp"
#include "core/env/network.hpp"
#include "core/group/group_settings.hpp"
#include "core/peer/peer_address.hpp"
#include "core/txn/txn_settings.hpp"

namespace reprise {

struct ListenerSettings {
  std::string name;  // In capitals.
  Address bind;
  Address advertised;  // An empty host stands for the machine's name, port 0 for the bound port.
  bool is_controller = false;
  ListenerSecurity security;

  bool operator==(const ListenerSettings&) const = default;
};

// What an internal topic is made with.
struct InternalTopicSettings {
  std::int32_t partitions = 0;
  std::int32_t replicas = 0;  // 0: not set.
  std::int32_t min_isr = 0;   // Likewise.
  std::int32_t segment_bytes = 0;
};

// What a node is told at start-up. Get one from load_broker_settings(): the defaults are in the
// table.
struct BrokerSettings {
  NodeId node_id;
  std::string log_dir;
  bool is_broker = false;
  bool is_controller = false;
  // A broker has at least one for clients. A controller with none for controllers is on its own.
  std::vector<ListenerSettings> listeners;
  std::string inter_broker_listener;
  // At most one of these two is given. With neither, the node is a cluster of one.
  std::vector<PeerAddress> quorum_voters;
  std::vector<Address> quorum_bootstrap_servers;
  std::optional<Address> http_listener;
  bool serves_console = false;
  std::vector<std::string> console_hosts;
  ListenerSecurity http_security;  // Its protocol is ssl for HTTPS.
  NodeSecurity security;
  std::optional<std::string> rack;
  bool auto_create_topics = false;
  bool delete_topic_enable = false;
  std::int64_t num_partitions = 0;
  std::int64_t default_replication_factor = 0;  // 0: not set.
  std::int64_t socket_request_max_bytes = 0;
  std::int64_t queued_max_request_bytes = 0;  // 0 or less: no limit.
  std::int64_t max_producer_states = 0;
  std::int64_t fetch_max_bytes = 0;
  std::int32_t most_partitions_in_a_page = 0;
  std::int64_t journal_bytes = 0;                    // Of each of two files. 0: no journal.
  std::chrono::milliseconds connections_max_idle{};  // Up to 2^63-1: use Clock::after().
  std::chrono::milliseconds retention_check_interval{};
  std::chrono::milliseconds checkpoint_interval{};
  std::chrono::milliseconds producer_id_expiration{};
  std::chrono::milliseconds scrub_interval{};  // 0: never.
  std::int64_t scrub_bytes_per_second = 0;
  std::optional<std::int64_t> disk_reserve_bytes;
  std::optional<std::int64_t> io_threads;
  std::string logging_level;
  std::string logging_format;

  std::chrono::milliseconds quorum_election_timeout{};
  std::chrono::milliseconds quorum_fetch_timeout{};
  std::chrono::milliseconds quorum_request_timeout{};
  std::int64_t bytes_between_snapshots = 0;

  std::chrono::milliseconds heartbeat_interval{};
  std::chrono::milliseconds session_timeout{};
  bool controlled_shutdown = false;
  bool auto_leader_rebalance = false;
  std::int64_t leader_imbalance_check_seconds = 0;

  std::chrono::milliseconds replica_lag_max{};
  std::chrono::milliseconds replica_fetch_wait_max{};
  std::chrono::milliseconds replica_fetch_backoff{};
  std::chrono::milliseconds replica_socket_timeout{};
  std::int64_t replica_fetch_max_bytes = 0;
  std::int64_t replica_fetch_response_max_bytes = 0;

  InternalTopicSettings offsets_topic;
  InternalTopicSettings transactions_topic;
  std::chrono::milliseconds coordinator_commit_timeout{};
  GroupSettings groups;
  TxnSettings transactions;
  CleanerSettings cleaner;
  AccessSettings access;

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

// Those that are fixed at start-up, sorted by name. The others are in topic_settings.hpp.
std::vector<Setting> fixed_broker_settings();
// Of those, the ones that no part of the broker has in a table of its own.
std::span<const Declared<BrokerSettings>> declared_broker_settings();

}  // namespace reprise
