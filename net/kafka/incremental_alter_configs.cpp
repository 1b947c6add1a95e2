#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "core/base/text.hpp"
#include "net/kafka/config_resources.hpp"
#include "net/kafka/handlers.hpp"

namespace reprise::kafka {
namespace {

using ConfigEdit = wire::IncrementalAlterConfigsRequest::Config;
using EditOperation = wire::IncrementalAlterConfigsRequest::Operation;

// Starts from the list that applies now, even if that is a default.
Result<std::string> edited_list(const Broker& broker, const ConfigResource& resource,
                                const ConfigEdit& edit) {
  const std::vector<SettingDescription> all = describe_resource(broker, resource);
  const auto current = std::ranges::find(all, edit.name, &SettingDescription::name);
  if (current == all.end() || current->type != SettingType::list) {
    return fail(ErrorCode::invalid_config, "{} is no list, so it can only be set or deleted",
                quote(edit.name));
  }
  std::vector<std::string> items = list_items(current->value.value_or(""));
  const std::vector<std::string> named = list_items(*edit.value);
  if (edit.operation == EditOperation::subtract) {
    const std::set<std::string> unwanted{named.begin(), named.end()};
    std::erase_if(items, [&](const std::string& item) { return unwanted.contains(item); });
  } else {
    std::set<std::string> present{items.begin(), items.end()};
    for (const std::string& item : named) {
      if (present.insert(item).second) items.push_back(item);
    }
  }
  return fmt::to_string(fmt::join(items, ","));
}

Result<std::optional<std::string>> edited_value(const Broker& broker,
                                                const ConfigResource& resource,
                                                const ConfigEdit& edit) {
  if (edit.operation == EditOperation::remove) return std::nullopt;
  if (!edit.value) return missing_value(edit.name);
  if (edit.operation == EditOperation::set) return edit.value;
  if (edit.operation == EditOperation::append || edit.operation == EditOperation::subtract) {
    return TRY(edited_list(broker, resource, edit));
  }
  return fail(ErrorCode::invalid_request, "there is no operation {}",
              static_cast<int>(edit.operation));
}

}  // namespace

wire::IncrementalAlterConfigsResponse handle(const Context& context,
                                             const wire::IncrementalAlterConfigsRequest& request) {
  const auto edits_for = [&](const ConfigResource& resource,
                             const std::vector<ConfigEdit>& configs) -> Result<SettingEdits> {
    SettingEdits edits;
    for (const ConfigEdit& edit : configs) {
      std::optional<std::string> value = TRY(edited_value(context.broker, resource, edit));
      TRY(add_edit(edits, edit.name, std::move(value)));
    }
    return edits;
  };
  return {.resources = alter_resources(context, request, edits_for)};
}

}  // namespace reprise::kafka
