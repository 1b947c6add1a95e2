// What the tests of both worlds need to move bytes about.
#pragma once

#include <memory>
#include <string>

#include "core/env/wait.hpp"

namespace reprise {

inline Bytes bytes(std::string_view text) {
  return Bytes::copy_of(text);
}

// Bytes that differ from any shifted copy of themselves.
inline Bytes pattern(std::size_t size) {
  std::string content;
  content.reserve(size + 20);
  while (content.size() < size) content += std::to_string(content.size()) + " is the place. ";
  content.resize(size);
  return Bytes{std::move(content)};
}

inline std::shared_ptr<File> create_file(const Env& env, const std::string& path,
                                         const Bytes& content = {}) {
  auto file = await(env, env.disk.open(path, Open::or_create)).value();
  await(env, file->write(0, {content})).value();
  return file;
}

inline Bytes receive_exactly(const Env& env, Connection& connection, std::size_t size) {
  return await(env, connection.receive(size, size)).value();
}

// All that arrives before the stream ends or fails.
inline std::string receive_to_end(const Env& env, Connection& connection) {
  std::string all;
  while (const Result<Bytes> more = await(env, connection.receive(1, 1 << 20))) all += more->view();
  return all;
}

// Both ends of a connection over loopback.
struct Loopback {
  explicit Loopback(const Env& env)
      : listener(await(env, env.network.listen({"127.0.0.1", 0})).value()),
        client(await(env, env.network.connect(listener->address())).value()),
        server(await(env, listener->accept()).value()) {}

  // The handshake is over when this returns.
  Loopback(const Env& env, Tls& tls)
      : listener(
            tls.serve(await(env, env.network.listen({"127.0.0.1", 0})).value(), ClientAuth::none)),
        client(tls.call(await(env, env.network.connect(listener->address())).value(),
                        listener->address())),
        server(await(env, listener->accept()).value()) {
    Future<std::string> served = server->peer_subject();
    await(env, client->peer_subject()).value();
    await(env, std::move(served)).value();
  }

  std::shared_ptr<Listener> listener;
  std::shared_ptr<Connection> client;
  std::shared_ptr<Connection> server;
};

}  // namespace reprise
