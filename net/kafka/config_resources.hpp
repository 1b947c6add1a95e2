// What the three config APIs share: whose settings a request means, and how they are changed.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/metadata/setting_descriptions.hpp"
#include "net/kafka/admin_request.hpp"
#include "net/wire/config_kinds.hpp"

namespace reprise::kafka {

// A topic that exists, this broker, or with neither the defaults of the whole cluster.
struct ConfigResource {
  std::optional<std::string> topic;
  NodeId broker;
};

// If the client may do the operation to it.
Result<ConfigResource> find_config_resource(const Context& context, Operation operation,
                                            wire::ResourceType type, const std::string& name);

// All of the resource's settings, with the values that apply to it.
std::vector<SettingDescription> describe_resource(const Broker& broker,
                                                  const ConfigResource& resource);

// Refuses a second edit of one setting.
Result<void> add_edit(SettingEdits& edits, const std::string& name,
                      std::optional<std::string> value);
Error missing_value(const std::string& name);

Result<void> edit_resource(const AdminRequest& admin, const ConfigResource& resource,
                           SettingEdits edits, bool validate_only);

// Changes each resource of the request by `edits_for(resource, its configs)`, all or nothing.
std::vector<wire::AlteredResource> alter_resources(const Context& context, const auto& request,
                                                   auto edits_for) {
  std::map<std::pair<wire::ResourceType, std::string_view>, std::size_t> mentions;
  for (const auto& named : request.resources) ++mentions[{named.type, named.name}];

  const AdminRequest admin{context};
  const Result<void> caught_up = admin.catch_up();
  const auto alter = [&](const auto& named) -> Result<void> {
    if (mentions[{named.type, named.name}] > 1) {
      return Error{ErrorCode::invalid_request, "the request names this resource more than once"};
    }
    TRY(caught_up);
    const ConfigResource resource =
        TRY(find_config_resource(context, Operation::alter_configs, named.type, named.name));
    SettingEdits edits = TRY(edits_for(resource, named.configs));
    return edit_resource(admin, resource, std::move(edits), request.validate_only);
  };

  std::vector<wire::AlteredResource> outcomes;
  for (const auto& named : request.resources) {
    outcomes.push_back({.type = named.type, .name = named.name});
    report(outcomes.back(), alter(named));
  }
  return outcomes;
}

}  // namespace reprise::kafka
