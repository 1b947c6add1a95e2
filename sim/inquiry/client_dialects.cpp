#include "sim/inquiry/client_dialects.hpp"

#include "core/base/text.hpp"
#include "net/client/client_settings.hpp"
#include "sim/cluster/workloads.hpp"

namespace reprise::sim {
namespace {

struct Synonym {
  std::string_view theirs;
  std::string_view ours;
};

constexpr Synonym librdkafka_names[] = {
    {"auto.commit.enable", "enable.auto.commit"},
    {"compression.codec", "compression.type"},
    {"fetch.message.max.bytes", "max.partition.fetch.bytes"},
    {"fetch.wait.max.ms", "fetch.max.wait.ms"},
    {"max.in.flight", "max.in.flight.requests.per.connection"},
    {"message.max.bytes", "max.request.size"},
    {"message.send.max.retries", "retries"},
    {"message.timeout.ms", "delivery.timeout.ms"},
    {"queue.buffering.max.ms", "linger.ms"},
    {"request.required.acks", "acks"},
    {"topic.metadata.refresh.interval.ms", "metadata.max.age.ms"},
};

constexpr Synonym librdkafka_resets[] = {{"smallest", "earliest"},
                                         {"beginning", "earliest"},
                                         {"largest", "latest"},
                                         {"end", "latest"},
                                         {"error", "none"}};

std::string in_our_words(std::span<const Synonym> synonyms, std::string_view word) {
  const auto found = std::ranges::find(synonyms, word, &Synonym::theirs);
  return std::string{found == synonyms.end() ? word : found->ours};
}

SettingAssignment from_librdkafka(SettingAssignment given) {
  given.key = in_our_words(librdkafka_names, given.key);
  if (given.key == "auto.offset.reset") given.value = in_our_words(librdkafka_resets, given.value);
  const bool is_for_ever = given.key == "delivery.timeout.ms" && given.value == "0";
  if (is_for_ever) given.value = "2147483647";
  return given;
}

// Of an assignor, only this bears on delivery: whether members give up everything to rebalance.
std::string assignor_like(const std::string& strategies) {
  const auto is_cooperative = [](const std::string& name) {
    return lower_case(name).find("cooperative") != std::string::npos;
  };
  const bool all_are = std::ranges::all_of(list_items(strategies), is_cooperative);
  return all_are ? "cooperative-sticky" : "range";
}

struct Role {
  std::string_view name;
  bool (*has_setting)(std::string_view);
  Result<void> (*check_setting)(std::string_view, std::string_view);
};

Result<SettingValues> modelled_values(const Role& role, ClientLibrary library,
                                      const std::vector<SettingAssignment>& assignments,
                                      std::vector<std::string>& unmodelled) {
  SettingValues values;
  for (const SettingAssignment& given : assignments) {
    auto [key, value, origin] = library == ClientLibrary::java ? given : from_librdkafka(given);
    if (key == "partition.assignment.strategy") value = assignor_like(value);
    if (!role.has_setting(key) || key == "bootstrap.servers" || key == "group.id" ||
        is_about_logins(key)) {
      unmodelled.push_back(fmt::format("{}: {}", role.name, given.key));
      continue;
    }
    const Result<void> checked = role.check_setting(key, value);
    if (!checked) return fail(ErrorCode::invalid_config, "{}: {}", origin, checked.error().message);
    values[key] = key.ends_with(".id") ? value : lower_case(trimmed(value));
  }
  values.emplace("metadata.max.age.ms", "300000");
  return values;
}

void add_librdkafkas_defaults(SettingValues& producer) {
  const bool is_transactional = producer.contains("transactional.id");
  producer.emplace("enable.idempotence", is_transactional ? "true" : "false");
  const bool is_idempotent = producer.at("enable.idempotence") == "true";
  producer.emplace("max.in.flight.requests.per.connection", is_idempotent ? "5" : "1000000");
  producer.emplace("batch.size", "1000000");
  producer.emplace("delivery.timeout.ms", "300000");
  // Unlike Java's client, it lets a record expire before a request would.
  const std::int64_t delivery_ms = parse_integer(producer.at("delivery.timeout.ms")).value_or(0);
  if (delivery_ms < 60'000) producer.emplace("request.timeout.ms", std::to_string(delivery_ms / 2));
  if (is_transactional) producer.emplace("transaction.version.max", "1");
}

Error in_settings_of(std::string_view role, const Error& error) {
  return fail(ErrorCode::invalid_config, "in the {}'s settings, {}", role, error.message);
}

}  // namespace

Result<ProducerPlan> model_producer(const Question& question,
                                    std::vector<std::string>& unmodelled) {
  const Role role{"producer", client::is_producer_setting, client::check_producer_setting};
  ProducerPlan producer{.topic = question_topic, .rate = 20};
  producer.config = TRY(modelled_values(role, question.client, question.producer, unmodelled));
  if (question.client == ClientLibrary::librdkafka) add_librdkafkas_defaults(producer.config);
  if (producer.is_transactional()) producer.burst = 5;
  const Result<client::ProducerSettings> whole = producer_settings(producer.config);
  if (!whole) return in_settings_of(role.name, whole.error());
  return producer;
}

Result<ConsumerPlan> model_consumer(const Question& question,
                                    std::vector<std::string>& unmodelled) {
  const bool is_librdkafka = question.client == ClientLibrary::librdkafka;
  bool stores_offsets_at_once = is_librdkafka;
  std::vector<SettingAssignment> given;
  for (const SettingAssignment& one : question.consumer) {
    if (is_librdkafka && one.key == "enable.auto.offset.store") {
      stores_offsets_at_once = lower_case(trimmed(one.value)) != "false";
    } else {
      given.push_back(one);
    }
  }

  const Role role{"consumer", client::is_consumer_setting, client::check_consumer_setting};
  ConsumerPlan consumer{
      .topic = question_topic, .group = "readers", .work = std::chrono::milliseconds{100}};
  consumer.config = TRY(modelled_values(role, question.client, given, unmodelled));
  consumer.config.emplace("auto.offset.reset", "latest");
  consumer.config.emplace("enable.auto.commit", "true");
  if (is_librdkafka) consumer.config.emplace("isolation.level", "read_committed");
  // Its timer may commit what the application has only just been handed. This is the worst case.
  if (stores_offsets_at_once && consumer.config.at("enable.auto.commit") == "true") {
    consumer.config["enable.auto.commit"] = "false";
    consumer.commits_first = true;
  }
  const Result<client::ConsumerSettings> whole = consumer_settings(consumer.config, consumer.group);
  if (!whole) return in_settings_of(role.name, whole.error());
  return consumer;
}

}  // namespace reprise::sim
