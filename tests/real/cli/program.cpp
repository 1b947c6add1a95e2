#include "tests/real/cli/program.hpp"

#include <stdexcept>

#include "core/env/wait.hpp"
#include "real/runtime/runtime.hpp"

namespace reprise::cli {

process::Command reprise_command(const process::ScratchFolder& home, const Words& words) {
  process::Command command{words, home.path()};
  command.words.insert(command.words.begin(), REPRISE_PROGRAM);
  return command;
}

process::Command serve_command(const process::ScratchFolder& home, const Words& words) {
  Words all{"serve", "--json", "--set=listeners=PLAINTEXT://127.0.0.1:0",
            "--set=http.listener=127.0.0.1:0"};
  all.insert(all.end(), words.begin(), words.end());
  return reprise_command(home, all);
}

ServingBroker::ServingBroker(const process::ScratchFolder& home, const Words& words)
    : child_(serve_command(home, words)), ready_line_(child_.wait_for_first_line()) {}

process::Outcome ServingBroker::kcat(Words words) const {
  words.insert(words.begin(), {"kcat", "-F", "/dev/null", "-b", kafka_address()});
  return process::run({words});
}

std::string ServingBroker::http_get(const std::string& path) const {
  const std::string address = http_address();
  const auto port = static_cast<std::uint16_t>(std::stoi(address.substr(address.find(':') + 1)));
  std::string response;
  real::Runtime{}.run([&](const Env& env) {
    const auto connection = await(env, env.network.connect({"127.0.0.1", port})).value();
    await(env, connection->send({Bytes{"GET " + path + " HTTP/1.0\r\n\r\n"}})).value();
    while (const auto bytes = await(env, connection->receive(1, 4096))) response += bytes->view();
  });
  return response;
}

std::string ServingBroker::ready_field(const std::string& name) const {
  const std::string opening = '"' + name + "\":\"";
  const std::size_t found = ready_line_.find(opening);
  if (found == std::string::npos) throw std::runtime_error{"no " + name + " in " + ready_line_};
  const std::size_t start = found + opening.size();
  return ready_line_.substr(start, ready_line_.find('"', start) - start);
}

}  // namespace reprise::cli
