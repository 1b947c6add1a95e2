#include "net/client/client_settings.hpp"

#include <algorithm>

#include "core/base/nearest_name.hpp"
#include "core/base/text.hpp"
#include "net/client/client_settings_table.hpp"
#include "net/client/login_settings.hpp"
#include "net/client/partition_queue.hpp"

namespace reprise::client {
namespace {

template <class Settings>
std::vector<const Setting*> all_settings_with(std::span<const Declared<Settings>> own) {
  std::vector<const Setting*> settings = login_settings();
  for (const auto& declared : own) settings.push_back(&declared.setting);
  for (const auto& declared : declared_client_settings()) settings.push_back(&declared.setting);
  return settings;
}

template <class Settings>
bool is_declared(std::span<const Declared<Settings>> own, std::string_view name) {
  return std::ranges::count(all_settings_with(own), name, &Setting::name) > 0;
}

template <class Settings>
Result<void> check_setting(std::span<const Declared<Settings>> own, std::string_view name,
                           std::string_view value) {
  std::vector<std::string_view> known;
  for (const Setting* setting : all_settings_with(own)) {
    known.push_back(setting->name);
    if (setting->name != name) continue;
    TRY(parse_setting(*setting, value));
    return {};
  }
  return fail(ErrorCode::invalid_config, "{} is no setting of this client{}", quote(name),
              suggest_nearest_name(name, known));
}

Result<Address> parse_server(std::string_view text) {
  const std::size_t colon = text.rfind(':');
  const auto port = colon == text.npos ? std::nullopt : parse_integer(text.substr(colon + 1));
  if (colon == 0 || !port || *port < 1 || *port > 65'535) {
    return fail(ErrorCode::invalid_config, "bootstrap.servers cannot hold {}: write HOST:PORT",
                quote(text));
  }
  std::string_view host = text.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  return Address{std::string{host}, static_cast<std::uint16_t>(*port)};
}

Result<ClientSettings> read_client_settings(const SettingValues& values) {
  ClientSettings settings = TRY(read_settings(declared_client_settings(), values));
  settings.login = TRY(read_login(values));
  for (const auto& [store, setting] : declared_client_settings()) {
    if (setting.name != "bootstrap.servers") continue;
    const std::optional<std::string> servers = TRY(value_of(setting, values));
    for (const std::string& server : list_items(*servers)) {
      settings.bootstrap_servers.push_back(TRY(parse_server(server)));
    }
  }
  if (!settings.bootstrap_servers.empty()) return settings;
  return Error{ErrorCode::invalid_config, "bootstrap.servers is empty: write HOST:PORT"};
}

// As in Java, the default gives way to acks and retries, but a wish does not.
Result<void> settle_idempotence(ProducerSettings& settings, bool asked_for) {
  if (!settings.idempotent) return {};
  if (settings.acks != Acks::all || settings.retries == 0) {
    settings.idempotent = false;
    if (!asked_for) return {};
    return Error{ErrorCode::invalid_config,
                 "enable.idempotence needs acks=all and retries above 0: change one of them"};
  }
  if (settings.max_in_flight <= PartitionQueue::batches_remembered) return {};
  return fail(ErrorCode::invalid_config,
              "max.in.flight.requests.per.connection cannot be above {} unless "
              "enable.idempotence=false",
              PartitionQueue::batches_remembered);
}

Result<void> settle_delivery_timeout(ProducerSettings& settings, bool asked_for) {
  const auto one_try = settings.linger + settings.client.request_timeout;
  if (settings.delivery_timeout >= one_try) return {};
  settings.delivery_timeout = one_try;
  if (!asked_for) return {};
  return fail(ErrorCode::invalid_config,
              "delivery.timeout.ms must be at least linger.ms plus request.timeout.ms, which is {}",
              one_try.count());
}

Result<void> check_transactions(const ProducerSettings& settings) {
  if (!settings.transactional_id || settings.idempotent) return {};
  return Error{ErrorCode::invalid_config,
               "transactional.id needs enable.idempotence, acks=all and retries above 0"};
}

Result<void> check_group_protocol(const ConsumerSettings& settings, const SettingValues& values) {
  if (settings.protocol == GroupProtocol::consumer) {
    for (const char* name :
         {"heartbeat.interval.ms", "partition.assignment.strategy", "session.timeout.ms"}) {
      if (!values.contains(name)) continue;
      return fail(ErrorCode::invalid_config, "{} needs group.protocol=classic", name);
    }
    return {};
  }
  if (settings.remote_assignor) {
    return Error{ErrorCode::invalid_config, "group.remote.assignor needs group.protocol=consumer"};
  }
  if (settings.heartbeat_interval < settings.session_timeout) return {};
  return Error{ErrorCode::invalid_config, "heartbeat.interval.ms must be below session.timeout.ms"};
}

Result<void> settle_auto_commit(ConsumerSettings& settings, bool asked_for) {
  if (settings.group_id || !settings.auto_commit) return {};
  settings.auto_commit = false;
  if (!asked_for) return {};
  return Error{ErrorCode::invalid_config, "enable.auto.commit needs a group.id"};
}

}  // namespace

bool is_producer_setting(std::string_view name) {
  return is_declared(declared_producer_settings(), name);
}

bool is_consumer_setting(std::string_view name) {
  return is_declared(declared_consumer_settings(), name);
}

Result<void> check_producer_setting(std::string_view name, std::string_view value) {
  return check_setting(declared_producer_settings(), name, value);
}

Result<void> check_consumer_setting(std::string_view name, std::string_view value) {
  return check_setting(declared_consumer_settings(), name, value);
}

Result<ClientSettings> load_admin_settings(const SettingValues& values) {
  for (const auto& [name, value] : values) TRY(check_setting<ClientSettings>({}, name, value));
  return read_client_settings(values);
}

Result<ProducerSettings> load_producer_settings(const SettingValues& values) {
  for (const auto& [name, value] : values) TRY(check_producer_setting(name, value));
  ProducerSettings settings = TRY(read_settings(declared_producer_settings(), values));
  settings.client = TRY(read_client_settings(values));
  TRY(settle_idempotence(settings, values.contains("enable.idempotence")));
  TRY(settle_delivery_timeout(settings, values.contains("delivery.timeout.ms")));
  TRY(check_transactions(settings));
  return settings;
}

Result<ConsumerSettings> load_consumer_settings(const SettingValues& values) {
  for (const auto& [name, value] : values) TRY(check_consumer_setting(name, value));
  ConsumerSettings settings = TRY(read_settings(declared_consumer_settings(), values));
  settings.client = TRY(read_client_settings(values));
  TRY(check_group_protocol(settings, values));
  TRY(settle_auto_commit(settings, values.contains("enable.auto.commit")));
  if (settings.fetch_max_wait < settings.client.request_timeout) return settings;
  return Error{ErrorCode::invalid_config, "fetch.max.wait.ms must be below request.timeout.ms"};
}

}  // namespace reprise::client
