#include "real/cli/cluster_recover.hpp"

#include <iostream>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "core/broker/broker.hpp"
#include "real/cli/exit_status.hpp"
#include "real/runtime/runtime.hpp"

namespace reprise::cli {

int cluster_recover(const RecoverOptions& options) {
  const Result<LoadedSettings> loaded = gather_settings(options);
  if (!loaded) return give_up(exit_bad_input, loaded.error().message);
  const BrokerSettings& settings = loaded->settings;
  if (!settings.is_controller) {
    return give_up(exit_bad_input, "this node is no controller; run this on one that is");
  }
  if (!options.accepts_loss) {
    return give_up(exit_bad_input,
                   "metadata that only the lost voters had will be gone, and topics with it; add "
                   "--accept-loss if they can never return");
  }

  Result<void> outcome;
  real::Runtime runtime{{.log_level = Level::warning}};
  runtime.set_node(settings.node_id);
  runtime.run([&](const Env& env) { outcome = recover_quorum(env, settings); });
  if (!outcome) return give_up(exit_failed, outcome.error().message);

  if (options.json) {
    std::cout << nlohmann::json{{"voters", {settings.node_id.value}}} << '\n';
  } else {
    fmt::print("node {} is now the only voter; start it, and then add others\n", settings.node_id);
  }
  return exit_fine;
}

}  // namespace reprise::cli
