#include "tests/real/commands/shell.hpp"

#include <filesystem>

#include <fmt/core.h>

namespace reprise::cli {

process::Command Shell::script(const std::string& text) const {
  constexpr const char* prelude = R"(set -euo pipefail
PATH=$PROGRAM_FOLDER:$PATH
ask() { reprise "$@" -b "$SERVERS"; }
pick() { tail -n +2 | tr -s ' ' | cut -d ' ' -f "$1"; }
)";
  const std::string folder = std::filesystem::path{REPRISE_PROGRAM}.parent_path();
  return {{"bash", "-c", prelude + text},
          home.path(),
          {"PROGRAM_FOLDER=" + folder, "SERVERS=" + servers_}};
}

std::string Shell::out(const std::string& text) const {
  const process::Outcome outcome = process::run(script(text));
  EXPECT_EQ(outcome.status, 0) << text << "\n" << outcome.out << outcome.err;
  return outcome.out;
}

void Shell::expect_refusal(int status, const std::string& text,
                           const std::string& complaint) const {
  const process::Outcome outcome = process::run(script(text));
  EXPECT_EQ(outcome.status, status) << text << "\n" << outcome.out << outcome.err;
  EXPECT_THAT(outcome.err, testing::HasSubstr(complaint)) << text;
}

void Shell::await(const std::string& text) const {
  out("set +o pipefail; until " + text + "; do sleep 0.05; done");
}

void Shell::start_node(int id, const std::string& settings) {
  const std::string voter = to_string(controller_port_.address());
  const std::string text = fmt::format(
      "exec reprise serve --json --set node.id={0} --set log.dirs=data{0} --set http.listener= "
      "--set process.roles={1} --set listeners=PLAINTEXT://127.0.0.1:0{2} "
      "--set controller.listener.names=CONTROLLER --set controller.quorum.voters=1@{3} "
      "--set offsets.topic.num.partitions=1 --set transaction.state.log.num.partitions=1 "
      "--set group.initial.rebalance.delay.ms=0 --set broker.heartbeat.interval.ms=200 {4}",
      id, id == 1 ? "broker,controller" : "broker", id == 1 ? ",CONTROLLER://" + voter : "", voter,
      settings);
  process::Child& node = nodes.try_emplace(id, script(text)).first->second;
  node.wait_for_first_line();
  if (id == 1) turn_to(node);
}

void Shell::stop_node(int id, int signal) {
  nodes.at(id).stop_with(signal);
  nodes.erase(id);
}

void Shell::turn_to(process::Child& server) {
  const std::string line = server.wait_for_first_line();
  const std::string_view opening = R"("bootstrap_servers":")";
  const std::size_t start = line.find(opening) + opening.size();
  servers_ = line.substr(start, line.find('"', start) - start);
}

}  // namespace reprise::cli
