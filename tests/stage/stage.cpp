#include "tests/stage/stage.hpp"

#include "core/env/wait.hpp"
#include "core/log/sealed.hpp"
#include "net/console/console.hpp"
#include "net/node/node.hpp"

namespace reprise {
namespace {

const std::string data_folder = "data";

void write_files(const Env& env, const Stage::Files& files) {
  await(env, env.disk.make_directory(data_folder)).value();
  for (const auto& [name, content] : files) {
    if (const std::size_t slash = name.find('/'); slash != std::string::npos) {
      await(env, env.disk.make_directory(path_in(data_folder, name.substr(0, slash)))).value();
    }
    write_whole_file(env, path_in(data_folder, name), {Bytes{content}}).value();
  }
}

void read_files(const Env& env, const std::string& folder, Stage::Files& files) {
  const std::vector<DirectoryEntry> entries = await(env, env.disk.list(folder)).value();
  for (const DirectoryEntry& entry : entries) {
    const std::string path = path_in(folder, entry.name);
    if (entry.is_directory) {
      read_files(env, path, files);
    } else {
      files[path.substr(data_folder.size() + 1)] = read_whole_file(env, path).value()->view();
    }
  }
}

BrokerSettings stage_settings(const SettingValues& given) {
  std::vector<SettingAssignment> assignments{{"log.dirs", data_folder},
                                             {"listeners", "PLAINTEXT://:9092"},
                                             {"http.listener", "0.0.0.0:9644"},
                                             {"log.journal.bytes", "16384"},
                                             {"group.initial.rebalance.delay.ms", "0"},
                                             {"offsets.topic.num.partitions", "1"},
                                             {"transaction.state.log.num.partitions", "1"}};
  for (const auto& [key, value] : given) assignments.push_back({key, value});
  return load_broker_settings(assignments).value().settings;
}

}  // namespace

Stage::Stage(const Files& files, SettingValues settings)
    : settings_(std::move(settings)),
      // The files may come from another stage, whose random ids must not be drawn again.
      world_({.seed = 1 + files.size(),
              .rare_turns = false,
              .log = [this](const sim::LogLine& line) { complaints_.emplace_back(line.text); },
              .log_level = Level::warning}) {
  world_.run(world_.machine(kafka.host), [&](const Env& env) { write_files(env, files); });
}

Result<void> Stage::start() {
  sim::Machine& machine = world_.machine(kafka.host);
  machine.crash();
  started_.reset();
  machine.boot([this](const Env& env) { serve(env); });
  world_.run_until([this] { return started_.has_value(); }, std::chrono::seconds{20});
  return started_.value_or(Error{ErrorCode::request_timed_out, "the node does not get ready"});
}

void Stage::serve(const Env& env) {
  const NodeHooks hooks{
      .await_stop = [&] { sleep_until(env, Instant::max()); },
      .on_ready = [&](const NodeAddresses&) { started_.emplace(); },
      .open_console = [&](const auto& node) { return open(env, console::options_for(node, {})); },
  };
  started_ = run_node(env, stage_settings(settings_), hooks);
}

bool Stage::visit(const sim::Program& program, Duration limit) {
  sim::Machine& machine = world_.machine("visitor");
  machine.boot(program);
  const bool has_ended = world_.run_until([&] { return !machine.running(); }, limit);
  machine.crash();
  return has_ended;
}

Stage::Files Stage::crash() {
  sim::Machine& machine = world_.machine(kafka.host);
  machine.crash();
  Files files;
  world_.run(machine, [&](const Env& env) { read_files(env, data_folder, files); });
  return files;
}

SettingValues Stage::client_config(SettingValues more) {
  more.emplace("bootstrap.servers", to_string(kafka));
  return more;
}

}  // namespace reprise
