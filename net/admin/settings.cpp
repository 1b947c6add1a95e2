#include "net/admin/settings.hpp"

#include <algorithm>

#include "net/wire/describe_configs.hpp"
#include "net/wire/incremental_alter_configs.hpp"

namespace reprise::admin {
namespace {

wire::DescribeConfigsRequest settings_question(wire::ResourceType type, std::string name) {
  return {.resources = {{type, std::move(name)}}, .include_documentation = true};
}

Result<std::vector<SettingView>> settings_in(const wire::DescribeConfigsResponse& response) {
  std::vector<SettingView> settings;
  for (const auto& one : TRY(client::sole_answer(response.resources)).configs) {
    settings.push_back({one.name, one.value, one.source, one.read_only, one.is_sensitive,
                        one.documentation.value_or("")});
  }
  std::ranges::sort(settings, {}, &SettingView::name);
  return settings;
}

}  // namespace

std::string_view name_of_source(wire::ConfigSource source) {
  switch (source) {
    case wire::ConfigSource::dynamic_topic:
      return "topic";
    case wire::ConfigSource::dynamic_broker:
      return "broker";
    case wire::ConfigSource::dynamic_default_broker:
      return "cluster";
    case wire::ConfigSource::static_broker:
      return "file";
    case wire::ConfigSource::default_value:
      return "default";
    default:
      return "unknown";
  }
}

Result<std::vector<SettingView>> topic_settings(Cluster& cluster, const std::string& topic) {
  return settings_in(TRY(cluster.ask_any(settings_question(wire::ResourceType::topic, topic))));
}

// Only a broker itself knows what its file says.
Result<std::vector<SettingView>> broker_settings(Cluster& cluster, NodeId broker) {
  const auto request = settings_question(wire::ResourceType::broker, fmt::to_string(broker.value));
  return settings_in(TRY(cluster.ask(broker, request)));
}

Result<void> change_topic_settings(Cluster& cluster, const std::string& topic,
                                   const SettingChanges& changes) {
  using Operation = wire::IncrementalAlterConfigsRequest::Operation;
  wire::IncrementalAlterConfigsRequest::Resource resource{wire::ResourceType::topic, topic};
  for (const auto& [name, value] : changes) {
    resource.configs.push_back({name, value ? Operation::set : Operation::remove, value});
  }
  const auto response = TRY(cluster.ask_any(wire::IncrementalAlterConfigsRequest{{resource}}));
  TRY(client::sole_answer(response.resources));
  return {};
}

}  // namespace reprise::admin
