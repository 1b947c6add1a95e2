#include "sim/cluster/errands.hpp"

#include <utility>

#include "net/client/consumer.hpp"
#include "net/client/persist.hpp"
#include "net/client/producer.hpp"

namespace reprise::sim {
namespace {

Result<WholeLog> try_to_read(const Env& env, const client::ConsumerSettings& settings,
                             const TopicPartition& partition, Instant deadline) {
  client::Admin admin{env, settings.client};
  WholeLog log{TRY(admin.earliest_offset(partition))};
  const Offset end = TRY(admin.latest_offset(partition));

  client::Consumer consumer{env, settings};
  consumer.assign({partition});
  TRY(consumer.seek(partition, log.start));
  while (consumer.position(partition) < end) {
    // Briefly, since markers and aborted records move the position and give nothing.
    auto polled = consumer.poll(std::chrono::milliseconds{20});
    if (polled.code() == ErrorCode::offset_out_of_range) {
      return Error{ErrorCode::offset_not_available, polled.error().message};
    }
    if (!polled) return polled.error();
    if (!polled->empty()) {
      std::ranges::move(polled->front().records, std::back_inserter(log.records));
    } else if (env.clock.now() >= deadline) {
      return Error{ErrorCode::request_timed_out, "no records arrive"};
    }
  }
  return log;
}

}  // namespace

Result<WholeLog> read_whole_log(const Env& env, SettingValues config,
                                const TopicPartition& partition, Instant deadline) {
  config["auto.offset.reset"] = "none";
  config["allow.auto.create.topics"] = "false";
  const client::ConsumerSettings settings = TRY(client::load_consumer_settings(config));
  return client::persist(env, deadline,
                         [&] { return try_to_read(env, settings, partition, deadline); });
}

Result<Offset> write_one(const Env& env, const SettingValues& config,
                         client::ProducerRecord record) {
  client::Delivery outcome;
  client::Producer producer{env, TRY(client::load_producer_settings(config))};
  TRY(producer.send(std::move(record), [&](const auto& delivery) { outcome = delivery; }));
  producer.flush();
  if (outcome.error) return *outcome.error;
  return outcome.offset;
}

}  // namespace reprise::sim
