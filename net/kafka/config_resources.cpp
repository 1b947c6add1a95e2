#include "net/kafka/config_resources.hpp"

#include "core/base/text.hpp"
#include "core/controller/topic_name.hpp"
#include "net/kafka/permits.hpp"

namespace reprise::kafka {
namespace {

Result<ConfigResource> find_topic_resource(const Broker& broker, const std::string& name) {
  TRY(check_topic_name(name));
  if (broker.image().topic(name) != nullptr) return ConfigResource{.topic = name};
  return fail(ErrorCode::unknown_topic_or_partition, "there is no topic {}", quote(name));
}

Result<ConfigResource> find_broker_resource(NodeId self, const std::string& name) {
  if (name.empty()) return ConfigResource{};
  if (name == std::to_string(self.value)) return ConfigResource{.broker = self};
  return fail(ErrorCode::invalid_request,
              R"(this is broker {}, not {}: ask that broker, or name "" for the whole cluster)",
              self, quote(name));
}

}  // namespace

Result<ConfigResource> find_config_resource(const Context& context, Operation operation,
                                            wire::ResourceType type, const std::string& name) {
  if (type == wire::ResourceType::topic) {
    TRY(permit(context, operation, a_topic(name)));
    return find_topic_resource(context.broker, name);
  }
  if (type == wire::ResourceType::broker) {
    TRY(permit(context, operation, the_cluster));
    return find_broker_resource(context.broker.settings().node_id, name);
  }
  return fail(ErrorCode::invalid_request, "only topics and brokers have settings, not type {}",
              static_cast<int>(type));
}

std::vector<SettingDescription> describe_resource(const Broker& broker,
                                                  const ConfigResource& resource) {
  if (resource.topic) {
    const TopicImage& topic = *broker.image().topic(*resource.topic);
    return describe_topic_settings(broker.layers_under(topic.settings),
                                   topic.partitions.front().replicas.size());
  }
  const SettingValues none;
  const SettingLayers layers = broker.layers_under(none);
  if (!resource.broker.known()) return describe_topic_defaults({none, none, layers.cluster, none});

  std::vector<SettingDescription> descriptions = describe_topic_defaults(layers);
  for (const Setting& setting : fixed_broker_settings()) {
    descriptions.push_back(describe_fixed_setting(setting, layers.file));
  }
  return descriptions;
}

Result<void> add_edit(SettingEdits& edits, const std::string& name,
                      std::optional<std::string> value) {
  if (edits.values.emplace(name, std::move(value)).second) return {};
  return fail(ErrorCode::invalid_request, "{} is named more than once", quote(name));
}

Error missing_value(const std::string& name) {
  return fail(ErrorCode::invalid_request, "{} needs a value", quote(name));
}

Result<void> edit_resource(const AdminRequest& admin, const ConfigResource& resource,
                           SettingEdits edits, bool validate_only) {
  const Effect effect = validate_only ? Effect::validate_only : Effect::apply;
  if (resource.topic) {
    TRY(admin.ask(EditTopicSettings{*resource.topic, std::move(edits)}, effect));
  } else {
    TRY(admin.ask(EditBrokerSettings{resource.broker, std::move(edits)}, effect));
  }
  return {};
}

}  // namespace reprise::kafka
