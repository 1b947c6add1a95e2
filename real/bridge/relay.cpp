#include "real/bridge/relay.hpp"

#include <utility>

#include "core/env/wait.hpp"
#include "net/kafka/server.hpp"

namespace reprise::bridge {
namespace {

constexpr std::size_t most_at_once = 256 * 1024;

}  // namespace

void Relay::serve(Listener& door, Address broker) {
  tasks_.spawn([this, &door, broker = std::move(broker)] {
    kafka::accept_connections(env_, door, "OUTSIDE", [&](const auto& client) {
      on_accept_();
      tasks_.spawn([this, client, broker] { join(*client, broker); });
    });
  });
}

void Relay::join(Connection& client, const Address& broker) {
  if (app_.network() == nullptr) return;
  pacer_.catch_up();
  const auto inside = await(env_, app_.network()->connect(broker));
  if (!inside) return;
  Scope way_back{env_};
  way_back.spawn([&] {
    carry_responses(**inside, client);
    client.close();
  });
  carry_requests(client, **inside);
  pacer_.catch_up();
  (*inside)->close();
}

void Relay::carry_requests(Connection& client, Connection& broker) {
  const std::shared_ptr<MembersByGroup> members = app_.members();
  MemberWatch watch;
  while (const Result<Bytes> bytes = await(env_, client.receive(1, most_at_once))) {
    pacer_.catch_up();
    if (members) watch.overhear(bytes->view(), *members);
    // A simulated disk keeps what it is given, and so would keep the whole of a pooled buffer.
    if (!await(env_, broker.send({Bytes::copy_of(bytes->view())}))) return;
  }
}

void Relay::carry_responses(Connection& broker, Connection& client) {
  while (const Result<Bytes> bytes = await(env_, broker.receive(1, most_at_once))) {
    if (!await(env_, client.send({*bytes}))) return;
  }
}

}  // namespace reprise::bridge
