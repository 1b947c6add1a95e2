// The command line. CLI11 is slow to compile, so only this file knows it: each command is a struct
// of options and a function, in a file of its own. Those of real/commands describe themselves.
#include <algorithm>
#include <cstdio>
#include <exception>
#include <functional>
#include <iostream>
#include <map>
#include <string>
#include <vector>

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include "real/cli/cluster_recover.hpp"
#include "real/cli/exit_status.hpp"
#include "real/cli/serve.hpp"
#include "real/cli/settings_reference.hpp"
#include "real/cli/sim_commands.hpp"
#include "real/commands/commands.hpp"

namespace reprise::cli {
namespace {

constexpr const char* program_examples = R"(Examples:
  reprise serve
  reprise serve server.properties
  reprise topic create orders --partitions 6
  reprise consume orders --until-end
  reprise sim run chaos --seeds 1..1000

Exit status: 0 fine; 1 a guarantee was broken or the operation failed; 2 bad usage, settings or
scenario file.)";

constexpr const char* serve_examples =
    R"(With no arguments: Kafka on 127.0.0.1:9092, HTTP on 127.0.0.1:9644, data in ./data.
--set overrides KAFKA_* variables, which override the file. `reprise settings` lists the keys.

Examples:
  reprise serve server.properties
  reprise serve --set log.dirs=/var/lib/reprise --set num.partitions=6
  reprise serve --json --set listeners=PLAINTEXT://127.0.0.1:0 --set http.listener=
  KAFKA_LOG_RETENTION_HOURS=24 reprise serve server.properties --check)";

constexpr const char* recover_examples =
    R"(For when a majority of the voters is lost for good. Stop every node, and run this on the surviving
controller whose metadata log is the longest. docs/quorum.md has the steps.

Examples:
  reprise cluster recover server.properties --accept-loss)";

constexpr const char* settings_examples = R"(Examples:
  reprise settings | grep retention
  reprise settings --json)";

constexpr const char* sim_examples = R"(Examples:
  reprise sim list
  reprise sim run chaos --seeds 1..1000
  reprise sim run chaos --seed 7 --logs
  reprise sim run split-brain --report run.html
  reprise sim run chaos --for 10m --shard 2/8 --junit results.xml --out failures)";

constexpr const char* shrink_examples = R"(Examples:
  reprise sim shrink chaos --seed 7 -o bug.toml
  reprise sim shrink chaos --seed 3 --without retry-not-recognised -o duplicate.toml)";

constexpr const char* check_examples = R"(Examples:
  reprise sim check --producer producer.properties --client librdkafka
  reprise sim check --kafka --broker server.properties --topic topic.properties --out found)";

constexpr const char* sim_serve_examples =
    R"(Prints its addresses as one line of JSON when it is ready. What follows -- is run against it, with
KAFKA_BOOTSTRAP_SERVERS and REPRISE_SIM_URL set; without that, it serves until SIGTERM or SIGINT.
A seed repeats the faults, but not what an outside program does.

Examples:
  reprise sim serve
  reprise sim serve -- pytest tests/
  reprise sim serve pipeline.toml --seeds 1..20 --junit results.xml -- python3 app.py)";

constexpr const char* safeguards_examples = R"(Examples:
  reprise sim safeguards
  reprise sim run chaos --seeds 1..100 --without retry-not-recognised)";

class CommandLine {
 public:
  CommandLine() {
    program_.footer(program_examples);
    program_.set_version_flag("--version", version);
    program_.require_subcommand(0, 1);
    add_serve();
    for (const Command& command : operator_commands()) add_described(program_, command);
    add_cluster_recover();
    add_settings();
    add_sim();
    add_described(program_, completion_command([this] { return outline_of(program_); }));
  }

  int run(int argc, char** argv) {
    try {
      program_.parse(take_command(argc, argv), argv);
    } catch (const CLI::Success& help_or_version) {
      return program_.exit(help_or_version);
    } catch (const CLI::ParseError& error) {
      return give_up(exit_bad_input, fmt::format("{}; see --help", error.what()));
    }
    const CLI::App* chosen = &program_;
    while (!chosen->get_subcommands().empty()) chosen = chosen->get_subcommands().front();
    if (actions_.contains(chosen)) return actions_.at(chosen)();
    std::cerr << program_.help();
    return exit_bad_input;
  }

 private:
  static constexpr const char* version = "reprise " REPRISE_VERSION;

  // CLI11 would take the first word after -- for the scenario. Returns how many words are left.
  int take_command(int argc, char** argv) {
    const std::vector<std::string> words{argv, argv + argc};
    if (argc < 3 || words[1] != "sim" || words[2] != "serve") return argc;
    const auto mark = std::ranges::find(words, "--");
    if (mark == words.end()) return argc;
    sim_serve_.command.assign(mark + 1, words.end());
    if (sim_serve_.command.empty()) throw CLI::ValidationError{"name a program after --"};
    return static_cast<int>(mark - words.begin());
  }

  static CLI::App& add_command(CLI::App& parent, const std::string& name,
                               const std::string& summary, const std::string& examples) {
    CLI::App& command = *parent.add_subcommand(name, summary);
    command.footer(examples);
    command.set_version_flag("--version", version);
    return command;
  }

  // One value each time, so that it swallows no positional argument.
  static CLI::Option* add_repeated(CLI::App& command, const char* names,
                                   std::vector<std::string>& values, const char* meaning) {
    return command.add_option(names, values, meaning)->allow_extra_args(false);
  }

  void add_described(CLI::App& parent, const Command& described) {
    CLI::App& command =
        add_command(parent, described.name, described.summary, footer_of(described));
    command.require_subcommand(0, 1);
    for (const Command& child : described.children) add_described(command, child);
    if (!described.run) return;
    for (const Option& option : described.options) add_described(command, option);
    actions_[&command] = [&command, described] {
      Arguments::Values values;
      for (const Option& option : described.options) {
        values[option.key()] = command.get_option(option.key())->results();
      }
      return exit_status_of(described.run(Arguments{values}));
    };
  }

  static void add_described(CLI::App& command, const Option& described) {
    if (described.value_name.empty()) {
      command.add_flag(described.names, described.meaning)->disable_flag_override();
      return;
    }
    const Occurs occurs = described.occurs;
    CLI::Option& option =
        *command.add_option(described.names, CLI::callback_t{}, described.meaning);
    option.type_name(described.value_name);
    option.required(occurs == Occurs::once || occurs == Occurs::at_least_once);
    if (occurs == Occurs::any_times || occurs == Occurs::at_least_once) {
      option.expected(1, -1)->allow_extra_args(described.is_positional());
    }
  }

  static Command outline_of(const CLI::App& command) {
    Command outline{command.get_name(), command.get_description()};
    for (const CLI::Option* option : command.get_options()) {
      const std::string value_name = option->get_items_expected_max() > 0 ? "VALUE" : "";
      outline.options.push_back({option->get_name(), value_name, option->get_description()});
    }
    for (const CLI::App* child : command.get_subcommands({})) {
      outline.children.push_back(outline_of(*child));
    }
    return outline;
  }

  static void add_node_options(CLI::App& command, NodeOptions& options) {
    command.add_option("file", options.file, "Settings, as Java properties")->type_name("FILE");
    add_repeated(command, "--set,--override", options.overrides, "One setting; may be repeated")
        ->type_name("KEY=VALUE");
  }

  void add_serve() {
    CLI::App& command = add_command(program_, "serve", "Run a broker", serve_examples);
    add_node_options(command, serve_);
    command.add_option("--log-level", log_level_, "Short for --set logging.level=LEVEL")
        ->check(CLI::IsMember({"debug", "info", "warning", "error"}));
    command.add_flag("--check", serve_.check, "Check the settings and print them; start nothing");
    command.add_flag("--json", serve_.json, "When ready, print the addresses as one line of JSON");
    actions_[&command] = [this] {
      if (!log_level_.empty()) serve_.overrides.push_back("logging.level=" + log_level_);
      return serve(serve_);
    };
  }

  void add_cluster_recover() {
    CLI::App& cluster = *program_.get_subcommand("cluster");
    CLI::App& recover = add_command(cluster, "recover", "Make a stopped controller the only voter",
                                    recover_examples);
    add_node_options(recover, recover_);
    recover.add_flag("--accept-loss", recover_.accepts_loss,
                     "Give up the metadata that only the other voters had");
    recover.add_flag("--json", recover_.json, "Print the new voters as JSON");
    actions_[&recover] = [this] { return cluster_recover(recover_); };
  }

  void add_settings() {
    CLI::App& command =
        add_command(program_, "settings", "List every broker and topic setting", settings_examples);
    command.add_flag("--json", json_, "As JSON instead of Markdown");
    actions_[&command] = [this] { return print_settings_reference(json_); };
  }

  void add_sim() {
    CLI::App& sim = add_command(program_, "sim", "Run the same broker under a seed", sim_examples);
    add_sim_run(sim);
    add_sim_shrink(sim);
    add_sim_check(sim);
    add_sim_serve(sim);

    CLI::App& list = add_command(sim, "list", "List the built-in scenarios", sim_examples);
    list.add_flag("--json", json_, "As JSON");
    actions_[&list] = [this] { return sim_list(json_); };

    CLI::App& safeguards =
        add_command(sim, "safeguards", "List what --without can switch off", safeguards_examples);
    safeguards.add_flag("--names", names_only_, "Only names, one a line");
    safeguards.add_flag("--json", json_, "As JSON");
    actions_[&safeguards] = [this] { return sim_safeguards(names_only_, json_); };
  }

  static void add_run_options(CLI::App& command, SimRunOptions& options) {
    command.add_option("--jobs", options.jobs, "How many runs at a time")->type_name("N");
    add_repeated(command, "--without", options.without, "Switch a safeguard off; may be repeated")
        ->type_name("SAFEGUARD");
    add_repeated(command, "--set", options.overrides, "Any scenario key; may be repeated")
        ->type_name("KEY=VALUE");
  }

  static void add_output_options(CLI::App& command, SimRunOptions& options) {
    command.add_option("--report", options.report, "Draw the run, or the first that fails")
        ->type_name("FILE.html");
    command.add_option("--trace", options.trace, "Write all that happened in that run")
        ->type_name("FILE.jsonl");
    command.add_option("--junit", options.junit, "Write the results as JUnit XML")
        ->type_name("FILE");
    command.add_option("--out", options.out, "Keep each failure's scenario, story and page")
        ->type_name("DIR");
    command.add_flag("--json", options.json, "One line of JSON a run");
    command.add_flag("--logs", options.logs, "Show the brokers' logs, in simulated time");
  }

  void add_sim_run(CLI::App& sim) {
    CLI::App& command = add_command(sim, "run", "Run scenarios and check them", sim_examples);
    command.add_option("scenario", sim_run_.scenarios, "A built-in name, or a TOML file")
        ->required();
    command.add_option("--seed", sim_run_.seed, "One seed, or the first with --for")
        ->type_name("N");
    command.add_option("--seeds", sim_run_.seeds, "A sweep, with both ends")->type_name("A..B");
    command.add_option("--for", sim_run_.duration, "Sweep for this long, such as 10m")
        ->type_name("TIME");
    command.add_option("--shard", sim_run_.shard, "Play every Nth run of a sweep, from the Ith")
        ->type_name("I/N");
    add_run_options(command, sim_run_);
    add_output_options(command, sim_run_);
    command.add_flag("--expand", sim_run_.expand, "Print the scenario that a seed draws");
    actions_[&command] = [this] { return sim_run(sim_run_); };
  }

  void add_sim_shrink(CLI::App& sim) {
    CLI::App& command =
        add_command(sim, "shrink", "Turn a failing seed into a small scenario", shrink_examples);
    SimRunOptions& run = sim_shrink_.run;
    command.add_option("scenario", run.scenarios, "A built-in name, or a TOML file")
        ->required()
        ->expected(1);
    command.add_option("--seed", run.seed, "The seed that fails")->type_name("N");
    command.add_option("-o,--output", sim_shrink_.output, "Where to write the scenario")
        ->type_name("FILE.toml")
        ->required();
    command.add_option("--for", run.duration, "Stop after this long; 1m unless given")
        ->type_name("TIME");
    add_run_options(command, run);
    command.add_flag("--json", run.json, "As JSON");
    actions_[&command] = [this] { return sim_shrink(sim_shrink_); };
  }

  void add_sim_check(CLI::App& sim) {
    CLI::App& command =
        add_command(sim, "check", "Find out what your settings can lose", check_examples);
    SimCheckOptions& check = sim_check_;
    command.add_option("--broker", check.broker, "The brokers' properties")->type_name("FILE");
    command.add_option("--topic", check.topic, "The topic's")->type_name("FILE");
    command.add_option("--producer", check.producer, "The producer's")->type_name("FILE");
    command.add_option("--consumer", check.consumer, "The consumer's")->type_name("FILE");
    command.add_option("--client", check.client, "Whose defaults the clients have")
        ->type_name("java|librdkafka");
    command.add_flag("--kafka", check.kafka, "Give the brokers Kafka's defaults");
    command.add_option("--runs", check.runs, "For each class of fault; 40 unless given")
        ->type_name("N");
    command.add_option("--jobs", check.jobs, "How many runs at a time")->type_name("N");
    command.add_option("--out", check.out, "For the counterexamples; reprise-check unless given")
        ->type_name("DIR");
    command.add_flag("--json", check.json, "As JSON");
    actions_[&command] = [this] { return sim_check(sim_check_); };
  }

  void add_sim_serve(CLI::App& sim) {
    CLI::App& command =
        add_command(sim, "serve", "Test your own program against faults", sim_serve_examples);
    SimRunOptions& run = sim_serve_.run;
    command.add_option("scenario", run.scenarios, "A built-in name, or a TOML file")->expected(1);
    command.add_option("--seed", run.seed, "One seed")->type_name("N");
    command.add_option("--seeds", run.seeds, "A sweep, with both ends")->type_name("A..B");
    command.add_option("--shard", run.shard, "Play every Nth run of a sweep, from the Ith")
        ->type_name("I/N");
    command
        .add_option("--port", sim_serve_.port, "The first; 9092, or with a program any free ones")
        ->type_name("P");
    add_run_options(command, run);
    command
        .add_option("--repeats", sim_serve_.repeats, "Of the first seed that fails; 3 unless given")
        ->type_name("N");
    add_output_options(command, run);
    actions_[&command] = [this] { return sim_serve(sim_serve_); };
  }

  CLI::App program_{"A Kafka-protocol broker whose every failure can be replayed.", "reprise"};
  std::map<const CLI::App*, std::function<int()>> actions_;
  ServeOptions serve_;
  RecoverOptions recover_;
  SimRunOptions sim_run_;
  SimShrinkOptions sim_shrink_;
  SimCheckOptions sim_check_;
  SimServeOptions sim_serve_;
  std::string log_level_;
  bool json_ = false;
  bool names_only_ = false;
};

}  // namespace
}  // namespace reprise::cli

int main(int argc, char** argv) {
  using namespace reprise::cli;
  try {
    const int status = CommandLine{}.run(argc, argv);
    if (std::fflush(stdout) != 0) return give_up(exit_failed, "cannot write to standard output");
    return status;
  } catch (const std::exception& error) {
    return give_up(exit_failed, error.what());
  }
}
