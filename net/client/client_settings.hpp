// The clients' settings, with the names and defaults of Kafka's Java client. Get them from the
// load functions: the defaults are in the tables.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/access/security.hpp"
#include "core/base/settings.hpp"
#include "core/env/network.hpp"
#include "core/record/batch.hpp"

namespace reprise::client {

struct ClientSettings {
  std::vector<Address> bootstrap_servers;
  std::string client_id;
  Login login;
  bool allow_auto_create_topics = false;
  std::chrono::milliseconds request_timeout{};
  std::chrono::milliseconds connection_setup_timeout{};
  std::chrono::milliseconds metadata_max_age{};
  std::chrono::milliseconds retry_backoff{};
  std::chrono::milliseconds retry_backoff_max{};
};

enum class Acks : std::int16_t { none = 0, leader = 1, all = -1 };

struct ProducerSettings {
  ClientSettings client;
  Acks acks = Acks::all;
  Compression compression = Compression::none;
  bool idempotent = false;
  bool ignores_keys = false;
  std::int64_t batch_size = 0;
  std::int64_t buffer_memory = 0;
  std::int64_t max_request_size = 0;
  std::int64_t max_in_flight = 0;
  std::int64_t retries = 0;
  std::chrono::milliseconds linger{};
  std::chrono::milliseconds delivery_timeout{};
  std::chrono::milliseconds max_block{};
  std::optional<std::string> transactional_id;
  std::chrono::milliseconds transaction_timeout{};
  std::int32_t max_transaction_version = 0;
  bool fences_strays = false;
};

enum class OffsetReset { earliest, latest, none };
enum class GroupProtocol { classic, consumer };
enum class AssignmentStrategy { range, cooperative_sticky };

struct ConsumerSettings {
  ClientSettings client;
  OffsetReset offset_reset = OffsetReset::latest;
  std::int32_t fetch_min_bytes = 0;
  std::int32_t fetch_max_bytes = 0;
  std::int32_t max_partition_fetch_bytes = 0;
  std::int32_t max_poll_records = 0;
  std::chrono::milliseconds fetch_max_wait{};
  bool uses_fetch_sessions = false;
  bool reads_committed = false;

  std::optional<std::string> group_id;
  std::optional<std::string> instance_id;
  GroupProtocol protocol = GroupProtocol::classic;
  AssignmentStrategy strategy = AssignmentStrategy::range;
  std::optional<std::string> remote_assignor;
  bool auto_commit = false;
  std::chrono::milliseconds auto_commit_interval{};
  std::chrono::milliseconds api_timeout{};
  std::chrono::milliseconds heartbeat_interval{};
  std::chrono::milliseconds session_timeout{};
  std::chrono::milliseconds max_poll_interval{};
};

// Each fails with invalid_config on an unknown name, a wrong value, or values that disagree.
Result<ClientSettings> load_admin_settings(const SettingValues& values);
Result<ProducerSettings> load_producer_settings(const SettingValues& values);
Result<ConsumerSettings> load_consumer_settings(const SettingValues& values);

bool is_producer_setting(std::string_view name);
bool is_consumer_setting(std::string_view name);

// One setting by itself, for callers that can say where it came from.
Result<void> check_producer_setting(std::string_view name, std::string_view value);
Result<void> check_consumer_setting(std::string_view name, std::string_view value);

}  // namespace reprise::client
