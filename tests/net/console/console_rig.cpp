#include "tests/net/console/console_rig.hpp"

#include "core/env/wait.hpp"
#include "net/console/console.hpp"
#include "net/node/node.hpp"

namespace reprise::console {
namespace {

constexpr PageFile test_files[] = {{"index.html", "<p>the page</p>"}, {"main.js", "start()"}};

}  // namespace

void ConsoleRig::start(const SettingValues& settings) {
  std::vector<SettingAssignment> assignments{{"log.dirs", "data"},
                                             {"listeners", "PLAINTEXT://:9092"},
                                             {"http.listener", "0.0.0.0:9644"},
                                             {"group.initial.rebalance.delay.ms", "0"},
                                             {"offsets.topic.num.partitions", "1"},
                                             {"transaction.state.log.num.partitions", "1"}};
  for (const auto& [key, value] : settings) assignments.push_back({key, value});
  const BrokerSettings loaded = load_broker_settings(assignments).value().settings;
  world.machine("node").boot([this, loaded](const Env& env) {
    const NodeHooks hooks{
        .await_stop = [&] { sleep_until(env, Instant::max()); },
        .on_ready = [&](const NodeAddresses&) { is_ready_ = true; },
        .open_console =
            [&](const auto& bound) { return open(env, options_for(bound, test_files)); },
    };
    run_node(env, loaded, hooks).value();
  });
  ASSERT_TRUE(world.run_until([this] { return is_ready_; }, std::chrono::minutes{1}));
}

void ConsoleRig::run(const std::function<void(const Env&)>& program) {
  world.run(world.machine("visitor"), program);
}

Reply ConsoleRig::ask(const std::string& method, const std::string& target,
                      const std::string& body) {
  std::string request = fmt::format("{} {} HTTP/1.0\r\n", method, target);
  for (const auto& [name, value] : headers) request += fmt::format("{}: {}\r\n", name, value);
  request += fmt::format("Content-Length: {}\r\n\r\n{}", body.size(), body);
  std::string answer;
  run([&](const Env& env) {
    const auto connection = await(env, env.network.connect({"node", 9644})).value();
    await(env, connection->send({Bytes{request}})).value();
    while (const auto bytes = await(env, connection->receive(1, 65536))) answer += bytes->view();
  });
  const std::size_t gap = answer.find("\r\n\r\n");
  const auto status = static_cast<unsigned>(parse_integer(answer.substr(9, 3)).value());
  return {status, answer.substr(0, gap), answer.substr(gap + 4)};
}

void ConsoleRig::create_topic(const std::string& name, int partitions) {
  const Reply reply = post("topics", {{"name", name}, {"partitions", partitions}});
  ASSERT_EQ(reply.status, 200) << reply.text;
}

void ConsoleRig::with_producer(SettingValues config,
                               const std::function<void(client::Producer&)>& story) {
  config["bootstrap.servers"] = "node:9092";
  run([&](const Env& env) {
    client::Producer producer{env, client::load_producer_settings(config).value()};
    story(producer);
    producer.flush();
  });
}

void ConsoleRig::produce(const std::vector<client::ProducerRecord>& records, SettingValues config) {
  with_producer(std::move(config), [&](client::Producer& producer) {
    for (const client::ProducerRecord& record : records) producer.send(record).value();
  });
}

std::vector<std::string> texts_in(const json& findings) {
  std::vector<std::string> texts;
  for (const json& record : findings.at("records")) texts.push_back(record["value"]["text"]);
  return texts;
}

}  // namespace reprise::console
