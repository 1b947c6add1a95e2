#include "real/commands/call.hpp"

#include "core/base/text.hpp"
#include "real/commands/settings_file.hpp"
#include "real/commands/spelling.hpp"

namespace reprise::cli {
namespace {

bool is_setting_of(ClientKind kind, std::string_view key) {
  return (kind == ClientKind::consumer || client::is_producer_setting(key)) &&
         (kind == ClientKind::producer || client::is_consumer_setting(key));
}

// One file often serves every client of a team, Java's included.
Result<SettingValues> read_command_config(const std::string& path, ClientKind kind) {
  const auto check = kind == ClientKind::consumer ? client::check_consumer_setting
                                                  : client::check_producer_setting;
  SettingValues values;
  for (const auto& [key, value, origin] : TRY(settings_from_file(path))) {
    if (!is_setting_of(kind, key)) {
      remark(fmt::format("{}: {} is ignored: this command has no use for it", origin, quote(key)));
    } else if (const Result<void> checked = check(key, value); !checked) {
      return bad_usage("{}: {}", origin, checked.error().message);
    } else {
      values[key] = value;
    }
  }
  return values;
}

Result<SettingValues> gather_client_settings(const Arguments& arguments, ClientKind kind) {
  SettingValues values;
  if (arguments.has("--command-config")) {
    values = TRY(read_command_config(arguments.text("--command-config"), kind));
  }
  if (kind != ClientKind::admin) {
    for (const auto& [key, value] : TRY(parse_pairs("--set", arguments.all("--set")))) {
      values[key] = value;
    }
  }
  if (arguments.has("--bootstrap-server")) {
    values["bootstrap.servers"] = arguments.text("--bootstrap-server");
  }
  values.emplace("bootstrap.servers", "127.0.0.1:9092");
  return values;
}

Result<void> run_call(const Arguments& arguments, Result<void> (*action)(Call&), ClientKind kind) {
  const SettingValues values = TRY(gather_client_settings(arguments, kind));
  SettingValues shared = values;
  std::erase_if(shared,
                [](const auto& one) { return !is_setting_of(ClientKind::admin, one.first); });
  const client::ClientSettings for_admin = TRY(client::load_admin_settings(shared));

  Result<void> outcome;
  // A closed pipe ends the others quietly, by its signal. A consumer has a group to leave first.
  const bool leaves_signals = kind != ClientKind::consumer;
  real::Runtime runtime{{.log_level = Level::warning, .is_embedded = leaves_signals}};
  runtime.run([&](const Env&) {
    Call call{arguments, runtime, values, for_admin};
    outcome = action(call);
  });
  return outcome;
}

}  // namespace

Call::Call(const Arguments& given, real::Runtime& its_runtime, SettingValues its_settings,
           const client::ClientSettings& for_admin)
    : arguments(given),
      output(given.has("--json")),
      runtime(its_runtime),
      env(its_runtime.env()),
      settings(std::move(its_settings)),
      cluster(env, for_admin) {}

Result<void> Call::reach() {
  if (is_reached_) return {};
  const auto brokers = cluster.live_brokers();
  is_reached_ = brokers.ok();
  if (brokers) return {};
  return fail(brokers.code(),
              "no way in at {}: {}; check --bootstrap-server, and the login in --command-config",
              settings.at("bootstrap.servers"), brokers.error().message);
}

Command calling_cluster(Command command, Result<void> (*action)(Call&), ClientKind kind) {
  std::vector<Option>& options = command.options;
  if (kind != ClientKind::admin) {
    options.push_back({"--set", "KEY=VALUE", "A setting of the client", Occurs::any_times});
  }
  options.push_back(
      {"-b,--bootstrap-server", "HOST:PORT", "Where the cluster is (127.0.0.1:9092)"});
  options.push_back({"--command-config", "FILE", "Client settings, as Java properties"});
  options.push_back(json_option());
  command.run = [=](const Arguments& arguments) { return run_call(arguments, action, kind); };
  return command;
}

}  // namespace reprise::cli
