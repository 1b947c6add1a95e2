// `reprise topic`
#include <algorithm>

#include "core/base/text.hpp"
#include "net/admin/settings.hpp"
#include "net/admin/topic_changes.hpp"
#include "real/commands/call.hpp"
#include "real/commands/commands.hpp"
#include "real/commands/spelling.hpp"

namespace reprise::cli {
namespace {

// So that the next command of a script finds what this one has made.
Result<void> await_partitions(Call& call, const std::string& name, std::int64_t count) {
  const Result<void> served = call.ask(admin::check_is_served, name, count);
  if (served) return {};
  return fail(served.code(), "the change is made, but not yet served: {}", served.error().message);
}

Result<void> topic_create(Call& call) {
  const Arguments& arguments = call.arguments;
  const std::string name = arguments.text("name");
  wire::CreateTopicsRequest::Topic wish{name};
  wish.partition_count =
      static_cast<std::int32_t>(TRY(arguments.number("--partitions", 1)).value_or(-1));
  wish.replication_factor =
      static_cast<std::int16_t>(TRY(arguments.number("--replicas", 1, 32767)).value_or(-1));
  for (const auto& [key, value] : TRY(parse_pairs("--config", arguments.all("--config")))) {
    wish.configs.push_back({key, value});
  }

  const Result<void> created = call.ask(admin::create_topic, wish);
  if (created.code() == ErrorCode::topic_already_exists && arguments.has("--if-not-exists")) {
    call.output.outcome(fmt::format("topic {} exists already", name),
                        {{"topic", name}, {"created", false}});
    return {};
  }
  TRY(created);
  TRY(await_partitions(call, name, 1));
  const admin::TopicView topic = TRY(call.ask(admin::find_topic, name));
  const std::int64_t partitions = std::ssize(topic.partitions);
  const std::int64_t replicas = std::ssize(topic.partitions.at(0).replicas);
  call.output.outcome(
      fmt::format("created topic {}: {} of {}", name, count_of(partitions, "partition"),
                  count_of(replicas, "replica")),
      {{"topic", name}, {"created", true}, {"partitions", partitions}, {"replicas", replicas}});
  return {};
}

Result<void> topic_list(Call& call) {
  Table table{{"topic", "partitions", "replicas", "offsets", "offline", "under_replicated"}};
  for (const admin::TopicView& topic : TRY(call.ask(admin::describe_topics))) {
    const std::vector<admin::PartitionView>& all = topic.partitions;
    if (all.empty() || (topic.is_internal && !call.arguments.has("--internal"))) continue;
    table.add({topic.name, all.size(), all.front().replicas.size(), topic.offsets(),
               std::ranges::count_if(all, &admin::PartitionView::is_offline),
               std::ranges::count_if(all, &admin::PartitionView::is_under_replicated)});
  }
  call.output.table(table);
  return {};
}

Result<void> topic_describe(Call& call) {
  const std::string name = call.arguments.text("name");
  const admin::TopicView topic = TRY(call.ask(admin::describe_topic, name));
  Table partitions{{"partition", "leader", "epoch", "replicas", "isr", "start", "end"}};
  for (const admin::PartitionView& one : topic.partitions) {
    partitions.add({one.index, one.leader, one.epoch, one.replicas, one.isr, one.start, one.end});
  }

  Table settings{{"setting", "value", "source"}};
  // A producer or a consumer may describe a topic, and not its settings.
  if (const auto described = call.ask(admin::topic_settings, name)) {
    for (const admin::SettingView& one : *described) {
      const bool is_default = one.source == wire::ConfigSource::default_value;
      if (is_default && !call.arguments.has("--all-settings")) continue;
      settings.add({one.name, one.value, admin::name_of_source(one.source)});
    }
  } else {
    remark("the settings are left out: " + described.error().message);
  }
  call.output.findings({{{"topic", name}, {"id", to_string(topic.id)}},
                        {{"partitions", partitions}, {"settings", settings}}});
  return {};
}

Result<void> topic_alter(Call& call) {
  const Arguments& arguments = call.arguments;
  const std::string name = arguments.text("name");
  const std::optional<std::int64_t> count = TRY(arguments.number("--partitions", 1));
  admin::SettingChanges changes;
  for (const std::string& key : arguments.all("--unset")) changes[key] = std::nullopt;
  for (const auto& [key, value] : TRY(parse_pairs("--config", arguments.all("--config")))) {
    changes[key] = value;
  }
  if (!count && changes.empty()) return bad_usage("give --partitions, --config or --unset");

  const std::int64_t present = std::ssize(TRY(call.ask(admin::find_topic, name)).partitions);
  if (count && *count < present) {
    return fail(ErrorCode::invalid_partitions, "topic {} has {} partitions, and cannot lose any",
                quote(name), present);
  }
  if (!changes.empty()) TRY(call.ask(admin::change_topic_settings, name, changes));
  if (count && *count > present) {
    TRY(call.ask(admin::grow_topic, name, static_cast<std::int32_t>(*count)));
    TRY(await_partitions(call, name, *count));
  }
  call.output.outcome(fmt::format("altered topic {}", name),
                      {{"topic", name}, {"partitions", count.value_or(present)}});
  return {};
}

Result<void> topic_trim(Call& call) {
  const admin::TopicChoice topic = TRY(parse_topics(call.arguments.all("topic"))).front();
  const admin::ResetTarget before =
      TRY(parse_log_position(call.arguments.text("--before"), call.env.clock.wall()));
  const std::vector<admin::OffsetChange> plan = TRY(call.ask(admin::plan_trim, topic, before));
  const bool is_dry = call.arguments.has("--dry-run");
  if (!is_dry) TRY(call.ask(admin::apply_trim, plan));

  Table table{{"topic", "partition", "old_start", "new_start"}};
  for (const auto& [partition, from, to] : plan) {
    table.add({partition.topic, partition.partition, from, to});
  }
  call.output.table(table);
  if (is_dry) remark("a dry run: nothing was deleted");
  return {};
}

Result<void> topic_delete(Call& call) {
  // All are looked up first, so that a mistyped name deletes none.
  std::map<std::string, admin::TopicView> doomed;
  for (const std::string& name : call.arguments.all("names")) {
    const Result<admin::TopicView> topic = call.ask(admin::find_topic, name);
    const bool is_gone = topic.code() == ErrorCode::unknown_topic_or_partition;
    if (!is_gone || !call.arguments.has("--if-exists")) doomed[name] = TRY(topic);
  }
  Cell::Texts deleted;
  for (const auto& [name, topic] : doomed) {
    TRY(call.ask(admin::delete_topic, topic));
    deleted.push_back(name);
  }
  call.output.outcome("deleted " + count_of(std::ssize(deleted), "topic"), {{"deleted", deleted}});
  return {};
}

}  // namespace

Command topic_command() {
  const Option name{"name", "NAME", "The topic", Occurs::once};
  const Option config{"-c,--config", "KEY=VALUE", "A setting of the topic", Occurs::any_times};
  const Command create{"create",
                       "Create a topic",
                       "reprise topic create orders --partitions 6 --replicas 3\n"
                       "reprise topic create prices -c cleanup.policy=compact --if-not-exists",
                       {name,
                        {"-p,--partitions", "N", "How many partitions"},
                        {"-r,--replicas", "N", "How many replicas of each"},
                        config,
                        {"--if-not-exists", "", "Succeed if it is there already"}}};
  const Command list{"list",
                     "List the topics",
                     "reprise topic list",
                     {{"--internal", "", "With the brokers' own"}}};
  const Command describe{"describe",
                         "Show a topic's partitions and settings",
                         "reprise topic describe orders",
                         {name, {"--all-settings", "", "With the defaults"}}};
  const Command alter{"alter",
                      "Add partitions, or change settings",
                      "reprise topic alter orders -c retention.ms=86400000\n"
                      "reprise topic alter orders --partitions 12 --unset retention.ms",
                      {name,
                       {"-p,--partitions", "N", "How many partitions in all"},
                       config,
                       {"--unset", "KEY", "Give a setting its default", Occurs::any_times}}};
  const Command trim{"trim",
                     "Delete a topic's oldest records",
                     "reprise topic trim orders --before 7d --dry-run\n"
                     "reprise topic trim orders:0 --before 1500",
                     {{"topic", "TOPIC[:P,P]", "The topic, or some partitions", Occurs::once},
                      {"--before", "OFFSET|TIME|latest", "The first to keep", Occurs::once},
                      {"--dry-run", "", "Only show what would go"}}};
  const Command remove{"delete",
                       "Delete topics, with their records",
                       "reprise topic delete orders",
                       {{"names", "NAME", "The topics", Occurs::at_least_once},
                        {"--if-exists", "", "Pass over those that are not there"}}};
  return command_family(
      "topic", "Create, look at and change topics",
      {calling_cluster(create, topic_create), calling_cluster(list, topic_list),
       calling_cluster(describe, topic_describe), calling_cluster(alter, topic_alter),
       calling_cluster(trim, topic_trim), calling_cluster(remove, topic_delete)});
}

}  // namespace reprise::cli
