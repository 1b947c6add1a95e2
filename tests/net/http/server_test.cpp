#include "net/http/server.hpp"

#include <gmock/gmock.h>

#include "core/env/scope.hpp"
#include "core/env/wait.hpp"
#include "sim/world/world.hpp"

namespace reprise::http {
namespace {

using namespace std::chrono_literals;
using testing::EndsWith;
using testing::HasSubstr;
using testing::StartsWith;

const std::string last_request = "GET /last HTTP/1.1\r\nConnection: close\r\n\r\n";

Response echo(const Request& request) {
  return {.status = request.path == "/missing" ? 404U : 200U,
          .body = fmt::format("<{}|{}|{}|{}>", request.method, request.path, request.query,
                              request.body)};
}

struct Visitor {
  const Env& env;
  Address server;

  std::shared_ptr<Connection> connect() const {
    return await(env, env.network.connect(server)).value();
  }
  void send(Connection& connection, const std::string& text) const {
    await(env, connection.send({Bytes{text}})).value();
  }
  std::string read_until_closed(Connection& connection) const {
    std::string all;
    while (const auto bytes = await(env, connection.receive(1, 4096))) all += bytes->view();
    return all;
  }
  std::string ask(const std::string& text) const {
    const auto connection = connect();
    send(*connection, text);
    return read_until_closed(*connection);
  }
};

// Each seed cuts the streams into other pieces.
void with_server(const std::function<void(const Visitor&)>& visit) {
  for (std::uint64_t seed = 1; seed <= 5; ++seed) {
    sim::World world{{.seed = seed}};
    world.run([&](const Env& env) {
      const auto listener = await(env, env.network.listen({"", 80})).value();
      Scope server{env};
      server.spawn([&] { serve(env, *listener, echo); });
      visit({env, {env.network.host_name(), 80}});
    });
  }
}

TEST(HttpServer, AnswersWithTheHandlersStatusAndBody) {
  with_server([](const Visitor& visitor) {
    const std::string answer = visitor.ask("GET /missing?a=1 HTTP/1.0\r\n\r\n");
    EXPECT_THAT(answer, StartsWith("HTTP/1.1 404 Not Found\r\n"));
    EXPECT_THAT(answer, HasSubstr("Content-Length: 19\r\n"));
    EXPECT_THAT(answer, EndsWith("\r\n\r\n<GET|/missing|a=1|>"));
  });
}

TEST(HttpServer, PipelinedRequestsAreAnsweredInOrder) {
  with_server([](const Visitor& visitor) {
    const std::string answer = visitor.ask(
        "POST /1 HTTP/1.1\r\nContent-Length: 3\r\n\r\none"
        "PUT /2 HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n1\r\nt\r\n2\r\nwo\r\n0\r\n\r\n" +
        last_request);
    EXPECT_THAT(answer, testing::ContainsRegex("<POST./1..one>.*<PUT./2..two>.*<GET./last..>$"));
  });
}

TEST(HttpServer, HeadGetsTheLengthWithoutTheBody) {
  with_server([](const Visitor& visitor) {
    EXPECT_THAT(visitor.ask("HEAD /a HTTP/1.0\r\n\r\n"), EndsWith("Content-Length: 10\r\n\r\n"));
  });
}

TEST(HttpServer, BadRequestIsToldWhyAndDisturbsNobody) {
  with_server([](const Visitor& visitor) {
    const auto bystander = visitor.connect();
    const std::string padding(2 * max_header_bytes + 1, '0');
    EXPECT_THAT(visitor.ask("\x16\x03\x01 hello\r\n\r\n"), StartsWith("HTTP/1.1 400"));
    EXPECT_THAT(visitor.ask("GET / HTTP/1.1\r\nA: " + padding), StartsWith("HTTP/1.1 431"));
    EXPECT_THAT(visitor.ask("PUT / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n" + padding),
                StartsWith("HTTP/1.1 431"));
    EXPECT_THAT(visitor.ask("PUT / HTTP/1.1\r\nContent-Length: 99999999\r\n\r\n"),
                StartsWith("HTTP/1.1 413"));
    visitor.send(*bystander, last_request);
    EXPECT_THAT(visitor.read_until_closed(*bystander), StartsWith("HTTP/1.1 200"));
  });
}

TEST(HttpServer, TricklingClientRunsOutOfTime) {
  with_server([](const Visitor& visitor) {
    const auto connection = visitor.connect();
    const Instant start = visitor.env.clock.now();
    visitor.send(*connection, "GET / HT");
    sleep_for(visitor.env, client_timeout - 5s);
    visitor.send(*connection, "TP/1.1\r\n");
    EXPECT_EQ(visitor.read_until_closed(*connection), "");
    EXPECT_LT(visitor.env.clock.now() - start, client_timeout + 5s);
  });
}

TEST(HttpServer, IdleConnectionsMakeRoomForAProbe) {
  with_server([](const Visitor& visitor) {
    const Instant start = visitor.env.clock.now();
    std::vector<std::shared_ptr<Connection>> idle(max_connections);
    for (auto& connection : idle) connection = visitor.connect();
    EXPECT_THAT(visitor.ask(last_request), StartsWith("HTTP/1.1 200"));
    EXPECT_EQ(visitor.read_until_closed(*idle.front()), "");
    EXPECT_LT(visitor.env.clock.now() - start, client_timeout);
  });
}

}  // namespace
}  // namespace reprise::http
