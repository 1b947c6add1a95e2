// `reprise sim ...`. Each function prints its results and errors, and returns the exit status.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace reprise::cli {

// As they were typed: sim_run() checks them.
struct SimRunOptions {
  std::vector<std::string> scenarios;   // Built-in names, or paths.
  std::optional<std::string> seed;      // --seed N
  std::optional<std::string> seeds;     // --seeds A..B
  std::optional<std::string> duration;  // --for 10m
  std::optional<std::string> jobs;      // --jobs N
  std::vector<std::string> without;     // --without SAFEGUARD
  std::vector<std::string> overrides;   // --set KEY=VALUE
  std::optional<std::string> shard;     // --shard I/N
  std::optional<std::string> junit;     // --junit FILE
  std::optional<std::string> out;       // --out DIR
  std::optional<std::string> report;    // --report FILE.html
  std::optional<std::string> trace;     // --trace FILE.jsonl
  bool json = false;                    // --json
  bool logs = false;                    // --logs: the brokers' log lines, in simulated time
  bool expand = false;                  // --expand: print the scenario that a seed draws
};

struct SimShrinkOptions {
  SimRunOptions run;  // The one that fails. Its `duration` is how long to go on shrinking.
  std::string output;
};

struct SimServeOptions {
  SimRunOptions run;                   // With one scenario or none.
  std::optional<std::string> port;     // --port P
  std::optional<std::string> repeats;  // --repeats N
  std::vector<std::string> command;    // What follows --
};

struct SimCheckOptions {
  // Properties files.
  std::optional<std::string> broker;
  std::optional<std::string> topic;
  std::optional<std::string> producer;
  std::optional<std::string> consumer;
  std::string client = "java";      // --client: whose defaults the files stand on
  bool kafka = false;               // --kafka: the broker has Kafka's defaults
  std::optional<std::string> runs;  // --runs N, for each class of fault
  std::optional<std::string> jobs;  // --jobs N
  std::optional<std::string> out;   // --out DIR, for the counterexamples
  bool json = false;                // --json
};

int sim_run(const SimRunOptions& options);
int sim_shrink(const SimShrinkOptions& options);
int sim_serve(const SimServeOptions& options);
int sim_check(const SimCheckOptions& options);
int sim_list(bool json);
int sim_safeguards(bool names_only, bool json);

}  // namespace reprise::cli
