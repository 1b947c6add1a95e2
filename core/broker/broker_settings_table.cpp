// The settings that are fixed at start-up. listener_settings.cpp reads those with no member here.
#include "core/broker/broker_settings.hpp"

namespace reprise {
namespace {

void into_node_id(BrokerSettings& settings, std::string_view value) {
  store_setting(settings.node_id.value, value);
}

void into_idle_limit(BrokerSettings& settings, std::string_view value) {
  store_setting(settings.connections_max_idle, value);
  if (value.starts_with('-')) settings.connections_max_idle = std::chrono::milliseconds::max();
}

constexpr Declared<BrokerSettings> broker_table[] = {
    {nullptr,
     {.name = "advertised.listeners",
      .type = SettingType::list,
      .meaning =
          "Where clients are told to connect, as NAME://HOST:PORT. A listener that is left out "
          "advertises what it binds, and the machine's name if it binds every interface."}},
    {into<&BrokerSettings::auto_create_topics>,
     {.name = "auto.create.topics.enable",
      .type = SettingType::boolean,
      .fallback = "true",
      .meaning = "Whether a topic is created when a client first asks for it."}},
    {into<&BrokerSettings::rack>,
     {.name = "broker.rack",
      .type = SettingType::string,
      .meaning = "The rack that clients are told this node is in."}},
    {into_idle_limit,
     {.name = "connections.max.idle.ms",
      .type = SettingType::int64,
      .fallback = "600000",
      .least = -1,
      .meaning = "How long a silent connection stays open; -1 for ever."}},
    {nullptr,
     {.name = "controller.listener.names",
      .type = SettingType::list,
      .fallback = "CONTROLLER",
      .meaning = "The listeners that are for other nodes. A cluster of one does not bind them."}},
    {nullptr,
     {.name = "controller.quorum.bootstrap.servers",
      .type = SettingType::list,
      .meaning = "The voters, as HOST:PORT. For now, only this node."}},
    {nullptr,
     {.name = "controller.quorum.voters",
      .type = SettingType::list,
      .meaning = "The voters, as ID@HOST:PORT. For now, only this node."}},
    {into<&BrokerSettings::default_replication_factor>,
     {.name = "default.replication.factor",
      .type = SettingType::int32,
      .least = 1,
      .most = 32'767,
      .meaning = "The replicas of a topic that is created without saying. If not set: 3, or the "
                 "number of brokers if that is less."}},
    {into<&BrokerSettings::delete_topic_enable>,
     {.name = "delete.topic.enable",
      .type = SettingType::boolean,
      .fallback = "true",
      .meaning = "Whether topics may be deleted."}},
    {into<&BrokerSettings::fetch_max_bytes>,
     {.name = "fetch.max.bytes",
      .type = SettingType::int32,
      .fallback = "57671680",
      .least = 1024,
      .meaning = "The most that one fetch returns, unless its first batch is larger."}},
    {nullptr,
     {.name = "http.listener",
      .type = SettingType::string,
      .fallback = "127.0.0.1:9644",
      .meaning = "Where health checks are served, as HOST:PORT. Empty turns HTTP off."}},
    {nullptr,
     {.name = "listener.security.protocol.map",
      .type = SettingType::list,
      .meaning = "The protocol of each listener, as NAME:PROTOCOL, unless its name is one. For "
                 "now, a listener in use must be PLAINTEXT."}},
    {nullptr,
     {.name = "listeners",
      .type = SettingType::list,
      .fallback = "PLAINTEXT://127.0.0.1:9092",
      .meaning = "Where to listen, as NAME://HOST:PORT. No host means every interface, and port 0 "
                 "any free port."}},
    {into<&BrokerSettings::log_dir>,
     {.name = "log.dirs",
      .aliases = {{{"log.dir"}}},
      .type = SettingType::list,
      .fallback = "data",
      .meaning = "The one folder that holds all data. It is created if it is missing."}},
    {into<&BrokerSettings::checkpoint_interval>,
     {.name = "log.flush.offset.checkpoint.interval.ms",
      .type = SettingType::int32,
      .fallback = "5000",
      .least = 1,
      .meaning =
          "How often the synced offsets are recorded. Recovery reads only what came after."}},
    {into<&BrokerSettings::journal_bytes>,
     {.name = "log.journal.bytes",
      .type = SettingType::int32,
      .fallback = "33554432",
      .least = 0,
      .meaning = "The size of each of the two journal files, through which one sync serves all "
                 "partitions. With 0, every busy segment is synced instead."}},
    {into<&BrokerSettings::retention_check_interval>,
     {.name = "log.retention.check.interval.ms",
      .type = SettingType::int64,
      .fallback = "300000",
      .least = 1,
      .meaning = "How often retention looks for segments to delete."}},
    {into_node_id,
     {.name = "node.id",
      .aliases = {{{"broker.id"}}},
      .type = SettingType::int32,
      .fallback = "1",
      .least = 0,
      .meaning = "This node's id. It belongs to the data folder for good."}},
    {into<&BrokerSettings::num_partitions>,
     {.name = "num.partitions",
      .type = SettingType::int32,
      .fallback = "1",
      .least = 1,
      .meaning = "The partitions of a topic that is created without saying."}},
    {nullptr,
     {.name = "process.roles",
      .type = SettingType::list,
      .fallback = "broker,controller",
      .choices = "broker, controller",
      .meaning = "What this node does. For now, both."}},
    {into<&BrokerSettings::producer_id_expiration>,
     {.name = "producer.id.expiration.ms",
      .type = SettingType::int32,
      .fallback = "86400000",
      .least = 1,
      .meaning = "How long a partition remembers an idempotent producer that is silent."}},
    {into<&BrokerSettings::socket_request_max_bytes>,
     {.name = "socket.request.max.bytes",
      .type = SettingType::int32,
      .fallback = "104857600",
      .least = 1,
      .meaning = "The largest request. A larger one closes its connection."}},
};

}  // namespace

std::span<const Declared<BrokerSettings>> declared_broker_settings() {
  return broker_table;
}

}  // namespace reprise
