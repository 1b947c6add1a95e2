#include "net/client/client_settings_table.hpp"

namespace reprise::client {
namespace {

void into_acks(ProducerSettings& settings, std::string_view value) {
  if (value == "0") settings.acks = Acks::none;
  if (value == "1") settings.acks = Acks::leader;
}

void into_compression(ProducerSettings& settings, std::string_view value) {
  if (value == "gzip") settings.compression = Compression::gzip;
  if (value == "snappy") settings.compression = Compression::snappy;
  if (value == "lz4") settings.compression = Compression::lz4;
  if (value == "zstd") settings.compression = Compression::zstd;
}

void into_offset_reset(ConsumerSettings& settings, std::string_view value) {
  if (value == "earliest") settings.offset_reset = OffsetReset::earliest;
  if (value == "none") settings.offset_reset = OffsetReset::none;
}

constexpr Declared<ClientSettings> client_table[] = {
    {into<&ClientSettings::allow_auto_create_topics>,
     {.name = "allow.auto.create.topics",
      .type = SettingType::boolean,
      .fallback = "true",
      .meaning = "Whether a broker may create a topic that this client asks about."}},
    {nullptr,
     {.name = "bootstrap.servers",
      .type = SettingType::list,
      .fallback = "127.0.0.1:9092",
      .meaning = "Where to ask for the brokers, as HOST:PORT."}},
    {into<&ClientSettings::client_id>,
     {.name = "client.id",
      .type = SettingType::string,
      .fallback = "reprise",
      .meaning = "The name by which brokers know this client."}},
    {into<&ClientSettings::metadata_max_age>,
     {.name = "metadata.max.age.ms",
      .type = SettingType::int32,
      .fallback = "300000",
      .least = 1,
      .meaning = "How soon new partitions and leaders are noticed if nothing fails."}},
    {into<&ClientSettings::request_timeout>,
     {.name = "request.timeout.ms",
      .type = SettingType::int32,
      .fallback = "30000",
      .least = 1,
      .meaning = "How long a request may go unanswered before its connection is closed."}},
    {into<&ClientSettings::retry_backoff_max>,
     {.name = "retry.backoff.max.ms",
      .type = SettingType::int32,
      .fallback = "1000",
      .least = 0,
      .meaning = "The longest pause before another try."}},
    {into<&ClientSettings::retry_backoff>,
     {.name = "retry.backoff.ms",
      .type = SettingType::int32,
      .fallback = "100",
      .least = 0,
      .meaning = "The pause after a first failure. It doubles with each further one."}},
    {into<&ClientSettings::connection_setup_timeout>,
     {.name = "socket.connection.setup.timeout.ms",
      .type = SettingType::int32,
      .fallback = "10000",
      .least = 1,
      .meaning = "How long a connection may take to be made."}},
};

constexpr Declared<ProducerSettings> producer_table[] = {
    {into_acks,
     {.name = "acks",
      .type = SettingType::string,
      .fallback = "all",
      .choices = "all, -1, 0, 1",
      .meaning = "Who must have a record before it counts as sent: nobody, the leader, or all."}},
    {into<&ProducerSettings::batch_size>,
     {.name = "batch.size",
      .type = SettingType::int32,
      .fallback = "16384",
      .least = 0,
      .meaning = "The bytes, before compression, at which a batch stops waiting for more."}},
    {into<&ProducerSettings::buffer_memory>,
     {.name = "buffer.memory",
      .type = SettingType::int64,
      .fallback = "33554432",
      .least = 1,
      .meaning = "How many bytes may be undelivered before send() waits."}},
    {into_compression,
     {.name = "compression.type",
      .type = SettingType::string,
      .fallback = "none",
      .choices = "none, gzip, snappy, lz4, zstd",
      .meaning = "How batches are compressed."}},
    {into<&ProducerSettings::delivery_timeout>,
     {.name = "delivery.timeout.ms",
      .type = SettingType::int32,
      .fallback = "120000",
      .least = 1,
      .meaning = "How long a record may take to be acknowledged, retries included."}},
    {into<&ProducerSettings::idempotent>,
     {.name = "enable.idempotence",
      .type = SettingType::boolean,
      .fallback = "true",
      .meaning = "Whether batches are numbered, so that retries neither double nor reorder them."}},
    {into<&ProducerSettings::linger>,
     {.name = "linger.ms",
      .type = SettingType::int32,
      .fallback = "5",
      .least = 0,
      .meaning = "How long a batch waits for more records."}},
    {into<&ProducerSettings::max_block>,
     {.name = "max.block.ms",
      .type = SettingType::int64,
      .fallback = "60000",
      .least = 0,
      .meaning = "How long send() waits for metadata or for room in the buffer."}},
    {into<&ProducerSettings::max_in_flight>,
     {.name = "max.in.flight.requests.per.connection",
      .type = SettingType::int32,
      .fallback = "5",
      .least = 1,
      .meaning = "How many requests may await their answers from one broker."}},
    {into<&ProducerSettings::max_request_size>,
     {.name = "max.request.size",
      .type = SettingType::int32,
      .fallback = "1048576",
      .least = 1,
      .meaning = "The most bytes of records in one request, and so in one record."}},
    {into<&ProducerSettings::retries>,
     {.name = "retries",
      .type = SettingType::int32,
      .fallback = "2147483647",
      .least = 0,
      .meaning = "How often a batch is sent again after a failure that may pass."}},
};

constexpr Declared<ConsumerSettings> consumer_table[] = {
    {into_offset_reset,
     {.name = "auto.offset.reset",
      .type = SettingType::string,
      .fallback = "latest",
      .choices = "earliest, latest, none",
      .meaning = "Where to go on with no position, or with one that is not in the log."}},
    {into<&ConsumerSettings::fetch_max_bytes>,
     {.name = "fetch.max.bytes",
      .type = SettingType::int32,
      .fallback = "52428800",
      .least = 0,
      .meaning = "The most that one fetch returns, unless its first batch is larger."}},
    {into<&ConsumerSettings::fetch_max_wait>,
     {.name = "fetch.max.wait.ms",
      .type = SettingType::int32,
      .fallback = "500",
      .least = 0,
      .meaning = "How long a broker waits for fetch.min.bytes."}},
    {into<&ConsumerSettings::fetch_min_bytes>,
     {.name = "fetch.min.bytes",
      .type = SettingType::int32,
      .fallback = "1",
      .least = 0,
      .meaning = "How much a broker gathers before it answers a fetch."}},
    {into<&ConsumerSettings::max_partition_fetch_bytes>,
     {.name = "max.partition.fetch.bytes",
      .type = SettingType::int32,
      .fallback = "1048576",
      .least = 0,
      .meaning = "The same as fetch.max.bytes, for each partition."}},
    {into<&ConsumerSettings::max_poll_records>,
     {.name = "max.poll.records",
      .type = SettingType::int32,
      .fallback = "500",
      .least = 1,
      .meaning = "The most records that one poll() returns."}},
};

}  // namespace

std::span<const Declared<ClientSettings>> declared_client_settings() {
  return client_table;
}

std::span<const Declared<ProducerSettings>> declared_producer_settings() {
  return producer_table;
}

std::span<const Declared<ConsumerSettings>> declared_consumer_settings() {
  return consumer_table;
}

}  // namespace reprise::client
