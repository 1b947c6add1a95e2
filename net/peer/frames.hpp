// A node's request to another is a Kafka request with a private key and a flexible header.
#pragma once

#include <vector>

#include "core/peer/peers.hpp"
#include "net/wire/frame.hpp"

namespace reprise::peer {

// Opens every connection, and has no body and no answer. Until a caller is known to be a node, a
// large request of its would wait for memory behind those of clients, which may be waiting for it.
inline constexpr PeerApi knock{10'900, "Knock"};

// The pass goes in place of a client id.
Result<std::vector<Chunk>> frame_request(const PeerApi& api, std::int32_t correlation_id,
                                         std::string_view pass, std::vector<Chunk> body);
Result<std::vector<Chunk>> frame_response(std::int32_t correlation_id, std::vector<Chunk> body);

Result<Bytes> body_of(const wire::RequestFrame& request);

struct Reply {
  std::int32_t correlation_id = 0;
  Bytes body;
};
Result<Reply> open_reply(Bytes frame);

}  // namespace reprise::peer
