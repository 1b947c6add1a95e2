#include "net/wire/channel.hpp"

#include <gtest/gtest.h>

#include "core/env/scope.hpp"
#include "core/env/wait.hpp"
#include "net/wire/delete_topics.hpp"
#include "sim/world/world.hpp"

namespace reprise::wire {
namespace {

using namespace std::chrono_literals;

// Runs a client and the far end of its channel, each in a task.
void with_channel(const std::function<void(const Env&, Connection&)>& server,
                  const std::function<void(const Env&, Channel&)>& client) {
  sim::World{}.run([&](const Env& env) {
    const std::shared_ptr<Listener> listener =
        await(env, env.network.listen({"localhost", 0})).value();
    Scope scope{env};
    scope.spawn([&] { server(env, *await(env, listener->accept()).value()); });
    Channel channel = Channel::connect(env, listener->address(), env.clock.after(1s)).value();
    client(env, channel);
  });
}

// Reads `count` requests, and after the delay answers them all, each with its own timeout.
auto echo(int count, Duration delay = {}, std::int32_t correlation_error = 0) {
  return [=](const Env& env, Connection& connection) {
    FrameReader frames{connection, 1000};
    std::vector<Chunk> replies;
    for (int left = count; left > 0; --left) {
      const RequestFrame frame =
          decode_request_header(frames.receive(env, env.clock.after(1s)).value()).value();
      const DeleteTopicsResponse response{decode_request<DeleteTopicsRequest>(frame)->timeout_ms};
      const Correlation correlation{frame.header.correlation_id + correlation_error,
                                    frame.header.version};
      encode_response<DeleteTopicsRequest>(replies, response, correlation).value();
    }
    sleep_for(env, delay);
    await(env, connection.send(replies)).value();
  };
}

TEST(Channel, PipelinesRequestsOfDifferentVersions) {
  with_channel(echo(2), [](const Env& env, Channel& channel) {
    const Instant deadline = env.clock.after(1s);
    const auto first = channel.send(DeleteTopicsRequest{.timeout_ms = 1}, 1, deadline).value();
    const auto second = channel.send(DeleteTopicsRequest{.timeout_ms = 2}, 6, deadline).value();
    EXPECT_EQ(channel.receive(first, deadline)->throttle_time_ms, 1);
    EXPECT_EQ(channel.receive(second, deadline)->throttle_time_ms, 2);
  });
}

TEST(Channel, AReceiveThatTimedOutCanBeRepeated) {
  with_channel(echo(1, 5s), [](const Env& env, Channel& channel) {
    const auto ticket =
        channel.send(DeleteTopicsRequest{.timeout_ms = 1}, 6, env.clock.after(1s)).value();
    EXPECT_EQ(channel.receive(ticket, env.clock.after(1s)).code(), ErrorCode::request_timed_out);
    EXPECT_EQ(channel.receive(ticket, env.clock.after(9s))->throttle_time_ms, 1);
  });
}

void expect_call_to_fail_and_close(const std::function<void(const Env&, Connection&)>& server,
                                   ErrorCode code) {
  with_channel(server, [&](const Env& env, Channel& channel) {
    EXPECT_EQ(channel.call(DeleteTopicsRequest{}, 6, env.clock.after(1s)).code(), code);
    EXPECT_FALSE(channel.is_open());
  });
}

TEST(Channel, ClosesWhenACallTimesOut) {
  expect_call_to_fail_and_close(echo(1, 5s), ErrorCode::request_timed_out);
}

TEST(Channel, ClosesOnTheResponseToAnotherRequest) {
  expect_call_to_fail_and_close(echo(1, 0s, 1), ErrorCode::network_exception);
}

TEST(Channel, ClosesWhenThePeerSpeaksSomethingElse) {
  const auto web_server = [](const Env& env, Connection& connection) {
    await(env, connection.send({Bytes{"HTTP/1.1 400 Bad Request\r\n"}})).value();
    sleep_for(env, 5s);
  };
  expect_call_to_fail_and_close(web_server, ErrorCode::network_exception);
}

}  // namespace
}  // namespace reprise::wire
