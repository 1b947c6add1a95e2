#include "real/cli/serve.hpp"

#include <iostream>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "core/base/text.hpp"
#include "core/broker/broker_settings.hpp"
#include "core/broker/given_settings.hpp"
#include "net/node/node.hpp"
#include "real/cli/exit_status.hpp"
#include "real/console/files.hpp"
#include "real/runtime/runtime.hpp"

namespace reprise::cli {
namespace {

// Flushed, because whoever reads a pipe is waiting for it.
void print_json_line(const nlohmann::json& line) {
  std::cout << line.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) << '\n'
            << std::flush;
}

// Only declared settings, since those tell which are secrets.
void print_given_settings(const LoadedSettings& loaded, bool json) {
  SettingValues understood;
  for (const auto& [key, value] : loaded.settings.values) {
    if (const auto setting = find_broker_setting(key)) {
      const bool is_secret = setting->type == SettingType::password;
      understood[key] = is_secret ? "[hidden]" : parse_setting(*setting, value).value();
    }
  }
  if (json) {
    return print_json_line(
        {{"settings", understood}, {"notices", loaded.notices}, {"warnings", loaded.warnings}});
  }
  for (const auto& line : loaded.notices) fmt::print(stderr, "notice: {}\n", printable(line));
  for (const auto& line : loaded.warnings) fmt::print(stderr, "warning: {}\n", printable(line));
  for (const auto& [key, value] : understood) fmt::print("{}={}\n", key, printable(value));
}

void print_ready_line(const BrokerSettings& settings, const NodeAddresses& addresses) {
  std::vector<std::string> servers;
  servers.reserve(addresses.kafka.size());
  for (const Address& address : addresses.kafka) servers.push_back(to_string(address));
  nlohmann::json line{{"node_id", settings.node_id.value},
                      {"bootstrap_servers", fmt::to_string(fmt::join(servers, ","))},
                      {"http", nullptr}};
  const char* scheme = uses_tls(settings.http_security.protocol) ? "https://" : "http://";
  if (addresses.http) line["http"] = scheme + to_string(*addresses.http);
  print_json_line(line);
}

Level level_named(std::string_view name) {
  if (name == "debug") return Level::debug;
  if (name == "warning") return Level::warning;
  return name == "error" ? Level::error : Level::info;
}

Result<void> run_until_stopped(LoadedSettings loaded, const ServeOptions& options) {
  const std::int64_t io_threads = loaded.settings.io_threads.value_or(real::usual_io_threads());
  loaded.settings.io_threads = io_threads;
  real::Runtime runtime{{.log_level = level_named(loaded.settings.logging_level),
                         .logs_json = loaded.settings.logging_format == "json",
                         .catch_stop_signals = true,
                         .io_threads = static_cast<std::size_t>(io_threads)}};
  runtime.set_node(loaded.settings.node_id);
  Result<void> outcome;
  runtime.run([&](const Env& env) {
    for (const std::string& notice : loaded.notices) env.log.info("{}", notice);
    for (const std::string& warning : loaded.warnings) env.log.warning("{}", warning);
    const auto await_signal = [&] {
      env.log.info("stopping on {}", runtime.wait_for_stop_signal());
    };
    const auto tell_ready = [&](const NodeAddresses& addresses) {
      if (options.json) print_ready_line(loaded.settings, addresses);
    };
    const auto open_console = [&](const BrokerSettings& bound) {
      return console::open(env, console::options_for(bound, console::embedded_files()));
    };
    const NodeHooks hooks{
        .await_stop = await_signal, .on_ready = tell_ready, .open_console = open_console};
    outcome = run_node(env, loaded.settings, hooks);
    if (!outcome && loaded.settings.logging_format == "json") {
      env.log.error("{}", outcome.error().message);
    }
  });
  return outcome;
}

}  // namespace

int serve(const ServeOptions& options) {
  const Result<LoadedSettings> loaded = gather_settings(options);
  if (!loaded) return give_up(exit_bad_input, loaded.error().message);
  if (options.check) {
    print_given_settings(*loaded, options.json);
    return exit_fine;
  }
  const Result<void> outcome = run_until_stopped(*loaded, options);
  if (outcome) return exit_fine;
  // Whoever reads JSON has had the error as a line of the log.
  if (loaded->settings.logging_format == "json") return exit_failed;
  return give_up(exit_failed, outcome.error().message);
}

}  // namespace reprise::cli
