#include "sim/inquiry/question.hpp"

#include "core/base/text.hpp"
#include "core/broker/given_settings.hpp"
#include "core/metadata/topic_settings.hpp"
#include "sim/cluster/shape.hpp"
#include "sim/inquiry/client_dialects.hpp"
#include "sim/scenario/scenario.hpp"

namespace reprise::sim {
namespace {

constexpr std::int64_t most_replicas = 7;

bool is_fixed_by_model(std::string_view key) {
  return is_set_by_simulator(key) || key.ends_with("num.partitions") || key == "broker.rack" ||
         key == "log.dirs" || key == "log.dir" || is_about_logins(key);
}

// Reprise syncs every write if any of these is set. Kafka does so only for a count of 1.
bool is_partial_flush(const SettingAssignment& given) {
  if (given.key == "flush.ms" || given.key == "log.flush.interval.ms") return true;
  const bool is_count = given.key == "flush.messages" || given.key == "log.flush.interval.messages";
  return is_count && parse_integer(trimmed(given.value)) != 1;
}

class Modeller {
 public:
  explicit Modeller(const Question& question) : question_(question) {}

  Result<Model> model() {
    Plan& plan = model_.plan;
    plan.controllers = 1;
    plan.topics = {{.name = question_topic}};
    TRY(model_brokers());
    TRY(model_topic());
    plan.producers = {TRY(model_producer(question_, model_.unmodelled))};
    plan.consumers = {TRY(model_consumer(question_, model_.unmodelled))};

    const BrokerSettings broker =
        TRY(load_node_settings(shape_of(plan), NodeId{1}, plan.config)).settings;
    model_.session_timeout = broker.session_timeout;
    model_.replica_lag_max = broker.replica_lag_max;
    model_.offsets_replicas = broker.offsets_topic.replicas;
    std::optional<std::int64_t>& replicas = plan.topics.front().replicas;
    if (!replicas) replicas = broker.default_replication_factor;
    if (replicas == 0) replicas = 3;
    if (replicas > most_replicas) {
      return fail(ErrorCode::invalid_config, "at most {} replicas can be checked", most_replicas);
    }
    plan.brokers = std::max<std::int64_t>(*replicas, 3);
    TRY(read_scenario("the settings", write_scenario({.plan = plan})));
    return model_;
  }

 private:
  Result<void> model_brokers() {
    SettingValues& config = model_.plan.config;
    config["offsets.topic.num.partitions"] = "1";
    config["transaction.state.log.num.partitions"] = "1";
    if (question_.has_kafkas_defaults) {
      config["default.replication.factor"] = "1";
      config["min.insync.replicas"] = "1";
      config["log.write.caching"] = "true";
      config["broker.heartbeat.interval.ms"] = "2000";
      config["broker.session.timeout.ms"] = "9000";
    }
    for (const SettingAssignment& given : question_.broker) {
      const std::optional<Setting> setting = find_broker_setting(given.key);
      const bool is_modelled = setting && !is_fixed_by_model(given.key);
      TRY(take("broker", given, is_modelled ? &*setting : nullptr, config));
    }
    return {};
  }

  Result<void> model_topic() {
    TopicPlan& topic = model_.plan.topics.front();
    for (const SettingAssignment& given : question_.topic) {
      if (given.key != "replication.factor") {
        TRY(take("topic", given, find_topic_setting(given.key), topic.config));
        continue;
      }
      topic.replicas = parse_integer(trimmed(given.value));
      if (topic.replicas.value_or(0) < 1) {
        return fail(ErrorCode::invalid_config,
                    "{}: replication.factor cannot be {}: write a whole number from 1 up",
                    given.origin, quote(given.value));
      }
    }
    return {};
  }

  Result<void> take(std::string_view role, const SettingAssignment& given, const Setting* setting,
                    SettingValues& config) {
    const bool differs_from_kafka = question_.has_kafkas_defaults && is_partial_flush(given);
    if (setting == nullptr || differs_from_kafka || why_ignored(*setting, given.value)) {
      model_.unmodelled.push_back(fmt::format("{}: {}", role, given.key));
      return {};
    }
    const Result<std::string> value = parse_setting(*setting, given.value);
    if (!value) {
      return fail(ErrorCode::invalid_config, "{}: {}", given.origin, value.error().message);
    }
    config[given.key] = *value;
    return {};
  }

  const Question& question_;
  Model model_;
};

}  // namespace

bool is_about_logins(std::string_view key) {
  return key.starts_with("ssl.") || key.starts_with("sasl.") || key.starts_with("security.") ||
         key.starts_with("listener.name.");
}

Result<Model> model_of(const Question& question) {
  return Modeller{question}.model();
}

}  // namespace reprise::sim
