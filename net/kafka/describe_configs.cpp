#include <algorithm>
#include <set>

#include "net/kafka/config_resources.hpp"
#include "net/kafka/handlers.hpp"

namespace reprise::kafka {
namespace {

using DescribedConfig = wire::DescribeConfigsResponse::Config;
using ResourceToDescribe = wire::DescribeConfigsRequest::Resource;

DescribedConfig to_described_config(const SettingDescription& setting,
                                    const wire::DescribeConfigsRequest& request) {
  DescribedConfig config{.name = setting.name,
                         .value = setting.value,
                         .read_only = setting.read_only,
                         .source = static_cast<wire::ConfigSource>(setting.source),
                         .is_sensitive = setting.type == SettingType::password,
                         .type = static_cast<wire::ConfigType>(setting.type)};
  if (request.include_documentation) config.documentation = setting.documentation;
  if (!request.include_synonyms) return config;
  for (const auto& [name, value, source] : setting.synonyms) {
    config.synonyms.push_back({name, value, static_cast<wire::ConfigSource>(source)});
  }
  return config;
}

bool is_asked_for(const SettingDescription& setting, const ResourceToDescribe& asked) {
  return !asked.keys || asked.keys->empty() || std::ranges::count(*asked.keys, setting.name) > 0;
}

// The cluster as a whole has only what was set for it: the rest is each broker's own.
bool is_set_for_cluster(const SettingDescription& setting) {
  return std::ranges::any_of(setting.synonyms, [&](const SettingSynonym& synonym) {
    return synonym.name == setting.name && synonym.source == SettingSource::cluster;
  });
}

Result<std::vector<DescribedConfig>> describe_configs(const Context& context,
                                                      const ResourceToDescribe& asked,
                                                      const wire::DescribeConfigsRequest& request) {
  const ConfigResource resource =
      TRY(find_config_resource(context, Operation::describe_configs, asked.type, asked.name));
  const bool is_cluster = !resource.topic && !resource.broker.known();
  std::vector<DescribedConfig> configs;
  for (const SettingDescription& setting : describe_resource(context.broker, resource)) {
    if (!is_asked_for(setting, asked) || (is_cluster && !is_set_for_cluster(setting))) continue;
    configs.push_back(to_described_config(setting, request));
  }
  return configs;
}

}  // namespace

wire::DescribeConfigsResponse handle(const Context& context,
                                     const wire::DescribeConfigsRequest& request) {
  wire::DescribeConfigsResponse response;
  // Each resource once, or a small request could ask for an endless response.
  std::set<std::pair<wire::ResourceType, std::string_view>> answered;
  for (const ResourceToDescribe& asked : request.resources) {
    if (!answered.emplace(asked.type, asked.name).second) continue;
    auto configs = describe_configs(context, asked, request);
    response.resources.push_back({.error = configs.code(), .type = asked.type, .name = asked.name});
    if (configs) {
      response.resources.back().configs = std::move(*configs);
    } else {
      response.resources.back().error_message = configs.error().message;
    }
  }
  return response;
}

}  // namespace reprise::kafka
