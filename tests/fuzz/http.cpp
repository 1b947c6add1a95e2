// The input is the console's route, a line break and a body; or else all that a client sends.
#include "core/env/wait.hpp"
#include "tests/fuzz/furnished.hpp"
#include "tests/fuzz/targets.hpp"

namespace reprise::fuzz {
namespace {

std::string http_request_in(ByteView input) {
  const std::size_t gap = input.find('\n');
  if (gap == ByteView::npos || input.find(" HTTP/") != ByteView::npos) return std::string{input};
  const ByteView body = input.substr(gap + 1);
  return fmt::format(
      "{} /api/v1/{} HTTP/1.0\r\nHost: localhost\r\nContent-Type: application/json\r\n"
      "Content-Length: {}\r\n\r\n{}",
      body.empty() ? "GET" : "POST", input.substr(0, gap), body.size(), body);
}

std::string ask_over_http(const Env& env, const std::string& request) {
  const auto connection = await(env, env.network.connect(Stage::http)).value();
  if (!await(env, connection->send({Bytes{request}}))) return "";
  const Instant deadline = env.clock.after(std::chrono::seconds{3});
  const Result<Bytes> first = await_until(env, connection->receive(12, 12), deadline);
  return first ? std::string{first->view()} : "";
}

}  // namespace

bool take_http(ByteView input) {
  Stage stage{furnished().files};
  stage.start().value();
  std::string status;
  stage.visit([&](const Env& env) { status = ask_over_http(env, http_request_in(input)); });
  return status == "HTTP/1.1 200";
}

Seeds seeds_of_http() {
  const auto post = [](const std::string& route, const char* body) { return route + "\n" + body; };
  return {
      "GET /metrics HTTP/1.1\r\nHost: localhost\r\nCookie: a=b; c=d\r\n\r\n",
      "GET /health/ready?a=%41+b HTTP/1.1\r\nHost: [::1]:1\r\nOrigin: http://[::1]:1\r\n\r\n",
      "cluster\n",
      "topic?name=x\n",
      "settings?broker=1\n",
      "group?id=x\n",
      "records/value?topic=y&partition=0&offset=0\n",
      post("topics", R"({"name": "z", "partitions": 2, "replicas": 1})"),
      post("settings", R"({"topic": "x", "changes": {"retention.ms": "1000"}})"),
      post("records", R"({"topic": "x", "partition": 0, "key": "k", "value": "v",
                          "headers": [{"key": "a", "value": "b"}]})"),
      post("records/search", R"({"topic": "x", "order": "newest", "text": "value", "limit": 3,
                                 "since": 5, "committed_only": true})"),
      post("reset/plan", R"({"group": "x", "topic": "x", "to": "shift", "value": -1})"),
  };
}

}  // namespace reprise::fuzz
