// The least that a test needs to let other nodes call a Peers, without a whole broker behind it.
#pragma once

#include "core/env/scope.hpp"
#include "core/env/wait.hpp"
#include "net/peer/answerer.hpp"
#include "net/wire/frame_reader.hpp"

namespace reprise::peer {

inline Result<void> answer_peer(const Env& env, Peers& peers, Connection& connection) {
  wire::FrameReader frames{connection, std::size_t{1} << 30};
  Answerer answerer{env, peers, [&](std::vector<Chunk> frame) {
                      return await(env, connection.send(std::move(frame)));
                    }};
  for (;;) {
    Bytes frame = TRY(frames.receive(env, env.clock.after(std::chrono::minutes{10})));
    const wire::RequestFrame request = TRY(wire::decode_request_header(std::move(frame)));
    TRY(answerer.take(request));
  }
}

// Until it is cancelled.
inline void serve_peers(const Env& env, Peers& peers, Listener& listener) {
  Scope connections{env};
  while (const auto accepted = await(env, listener.accept())) {
    connections.spawn([&, connection = *accepted] {
      env.log.debug("a peer has left: {}", answer_peer(env, peers, *connection).error().message);
    });
  }
}

}  // namespace reprise::peer
