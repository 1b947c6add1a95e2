#include "net/kafka/config_resources.hpp"
#include "net/kafka/handlers.hpp"

namespace reprise::kafka {
namespace {

Result<SettingEdits> replacement_edits(const ConfigResource& /*whatever it had*/,
                                       const std::vector<wire::ConfigValue>& configs) {
  SettingEdits edits{.replace_all = true};
  for (const auto& [name, value] : configs) {
    if (!value) return missing_value(name);
    TRY(add_edit(edits, name, value));
  }
  return edits;
}

}  // namespace

wire::AlterConfigsResponse handle(const Context& context,
                                  const wire::AlterConfigsRequest& request) {
  return {.resources = alter_resources(context, request, replacement_edits)};
}

}  // namespace reprise::kafka
