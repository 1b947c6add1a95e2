#pragma once

#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "net/client/producer.hpp"
#include "net/http/server.hpp"
#include "sim/world/world.hpp"

namespace reprise::console {

using nlohmann::json;

struct Reply {
  unsigned status = 0;
  std::string head;
  std::string text;

  json body() const { return json::parse(text); }
  std::string error() const { return body().value("error", ""); }
};

// One node with a console, and a visitor who calls it over the simulated network.
class ConsoleRig : public testing::Test {
 protected:
  ~ConsoleRig() override { world.stop(); }

  void start(const SettingValues& settings = {});
  void run(const std::function<void(const Env&)>& program);

  // Each sends `headers`.
  Reply ask(const std::string& method, const std::string& target, const std::string& body = "");
  Reply get(const std::string& route) { return ask("GET", "/api/v1/" + route); }
  Reply post(const std::string& route, const json& body) {
    return ask("POST", "/api/v1/" + route, body.dump());
  }

  void create_topic(const std::string& name, int partitions = 1);
  void with_producer(SettingValues config, const std::function<void(client::Producer&)>& story);
  void produce(const std::vector<client::ProducerRecord>& records, SettingValues config = {});

  SettingValues headers{{"Host", "localhost:9644"}, {"Content-Type", "application/json"}};
  sim::World world{{.seed = 1, .rare_turns = false}};

 private:
  bool is_ready_ = false;
};

// Of the records in a search's answer.
std::vector<std::string> texts_in(const json& findings);

}  // namespace reprise::console
