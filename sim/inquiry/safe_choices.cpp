#include "sim/inquiry/safe_choices.hpp"

#include <fmt/core.h>

#include "sim/cluster/workloads.hpp"
#include "sim/scenario/chaos.hpp"

namespace reprise::sim {
namespace {

class ChoiceList {
 public:
  // The group's offsets are in a topic too, which only the brokers' settings reach.
  void add_for_brokers(const Model& model) {
    const TopicSettings settings = settings_of(TopicPlan{}, model.plan);
    const std::int64_t replicas = model.offsets_replicas;
    file_ = SafeChoice::File::broker;
    add_if(settings.min_insync_of(3) < 2, "min.insync.replicas", "2");
    add_if(replicas > 0 && replicas < 3, "offsets.topic.replication.factor", "3");
    add_if(settings.unclean_election, "unclean.leader.election.enable", "false");
  }

  void add_for_topic(const Plan& plan, bool is_kafka) {
    const TopicPlan& topic = plan.topics.front();
    const TopicSettings settings = settings_of(topic, plan);
    const bool is_cached = settings.caches_writes();
    file_ = SafeChoice::File::topic;
    add_if(is_cached && is_kafka, "flush.messages", "1");
    add_if(is_cached && !is_kafka, "write.caching", "false");
    add_if(settings.retention_ms.count() >= 0, "retention.ms", "-1");
    add_if(settings.retention_bytes >= 0, "retention.bytes", "-1");
    add_if(settings.min_insync_of(3) < 2, "min.insync.replicas", "2");
    add_if(topic.replicas < 3, "replication.factor", "3");
    add_if(settings.unclean_election, "unclean.leader.election.enable", "false");
  }

  void add_for_producer(const ProducerPlan& producer) {
    constexpr std::int64_t window = 5;  // The batches of a producer that a broker remembers.
    const client::ProducerSettings settings = producer_settings(producer.config).value();
    file_ = SafeChoice::File::producer;
    add_if(!settings.idempotent, "enable.idempotence", "true");
    add_if(settings.max_in_flight > window, "max.in.flight.requests.per.connection", "5");
    add_if(settings.retries == 0, "retries", "2147483647");
    add_if(settings.acks != client::Acks::all, "acks", "all");
  }

  void add_for_consumer(const ConsumerPlan& consumer) {
    file_ = SafeChoice::File::consumer;
    add_if(consumer.commits_first, "enable.auto.offset.store", "false");
    add_if(consumer.config.at("auto.offset.reset") != "earliest", "auto.offset.reset", "earliest");
  }

  std::vector<SafeChoice> choices;

 private:
  void add_if(bool is_wanted, std::string_view key, std::string_view value) {
    if (is_wanted) choices.push_back({file_, key, value});
  }

  SafeChoice::File file_{};
};

void add_differences(std::string_view table, const SettingValues& sick, const SettingValues& cured,
                     std::vector<std::string>& overrides) {
  for (const auto& [key, value] : cured) {
    const auto old = sick.find(key);
    if (old != sick.end() && old->second == value) continue;
    overrides.push_back(fmt::format("{}.config.{}={}", table, key, value));
  }
}

}  // namespace

std::string to_string(const SafeChoice& choice) {
  constexpr auto files =
      std::to_array<std::string_view>({"broker", "topic", "producer", "consumer"});
  return fmt::format("{}: {}={}", files.at(static_cast<std::size_t>(choice.file)), choice.key,
                     choice.value);
}

std::vector<SafeChoice> safe_choices_left(const Question& question, const Model& model) {
  ChoiceList list;
  list.add_for_brokers(model);
  list.add_for_topic(model.plan, question.has_kafkas_defaults);
  list.add_for_producer(model.plan.producers.front());
  list.add_for_consumer(model.plan.consumers.front());
  return list.choices;
}

Question with_choices(Question question, std::span<const SafeChoice> choices) {
  const std::array files{&question.broker, &question.topic, &question.producer, &question.consumer};
  for (const auto& [file, key, value] : choices) {
    files.at(static_cast<std::size_t>(file))
        ->push_back({std::string{key}, std::string{value}, "the cure"});
  }
  return question;
}

std::vector<std::string> overrides_between(const Plan& sick, const Plan& cured) {
  std::vector<std::string> overrides;
  const TopicPlan& topic = cured.topics.front();
  if (topic.replicas != sick.topics.front().replicas) {
    overrides.push_back(fmt::format("topic.replicas={}", topic.replicas.value_or(0)));
  }
  add_differences("cluster", sick.config, cured.config, overrides);
  add_differences("topic", sick.topics.front().config, topic.config, overrides);
  if (!sick.producers.empty()) {
    add_differences("producer", sick.producers[0].config, cured.producers[0].config, overrides);
  }
  if (!sick.consumers.empty()) {
    const ConsumerPlan& consumer = cured.consumers.front();
    if (sick.consumers.front().commits_first && !consumer.commits_first) {
      overrides.emplace_back("consumer.commit=after");
    }
    add_differences("consumer", sick.consumers.front().config, consumer.config, overrides);
  }
  return overrides;
}

}  // namespace reprise::sim
