#include "core/peer/peers.hpp"

#include "core/env/wait.hpp"

namespace reprise {
namespace {

// Goes before every request.
struct Envelope {
  Uuid cluster;
  NodeId from;
  NodeId to;

  void fields(auto& f) {
    f(cluster);
    f(from);
    f(to);
  }
};

// Goes before every response, or in its place.
struct Verdict {
  ErrorCode code = ErrorCode::none;
  std::string message;

  void fields(auto& f) {
    f(code);
    f(message);
  }
};

Encoding peer_encoding(Version version) {
  return {.version = version, .flexible = true};
}

Bytes in_one_piece(const std::vector<Chunk>& chunks) {
  std::vector<Bytes> pieces;
  pieces.reserve(chunks.size());
  for (const Chunk& chunk : chunks) {
    invariant(std::holds_alternative<Bytes>(chunk), "a node sends itself no file range");
    pieces.push_back(std::get<Bytes>(chunk));
  }
  return join(pieces);
}

}  // namespace

Encoder PeerLink::begin(const PeerApi& api) const {
  Encoder encoder{peer_encoding(api.version)};
  encoder(Envelope{peers_->cluster_, peers_->self_, peer_.node});
  return encoder;
}

Result<Decoder> PeerLink::exchange(const PeerApi& api, Encoder& request, Instant deadline) const {
  Bytes response;
  if (const std::shared_ptr<Line> line = line_) {  // The link may be replaced during the wait.
    response = TRY(line->exchange(api, request.take_chunks(), deadline));
  } else {
    response = in_one_piece(peers_->answer(api.key, api.version, request.take_bytes()));
  }

  Decoder decoder{std::move(response), peer_encoding(api.version)};
  Verdict verdict;
  decoder(verdict);
  TRY(decoder.status());
  if (verdict.code != ErrorCode::none) return Error{verdict.code, std::move(verdict.message)};
  return decoder;
}

PeerLink Peers::link_to(const PeerAddress& peer, PeerRole role) {
  return {*this, peer, peer.node == self_ ? nullptr : dialer_(peer.address, role)};
}

bool Peers::is_refused_at(const Address& address, Instant deadline) const {
  const auto connection = await_until(env_, env_.network.connect(address), deadline);
  return connection.code() == ErrorCode::broker_not_available;
}

void Peers::add(const PeerApi& api, Handler handler) {
  const bool is_new = services_.emplace(api.key, Service{api, std::move(handler)}).second;
  invariant(is_new && api.key >= PeerApi::first_key, "a peer API has a key of its own");
}

std::vector<Chunk> Peers::answer(std::int16_t key, Version version, Bytes request) {
  Decoder decoder{std::move(request), peer_encoding(version)};
  Encoder response{peer_encoding(version)};
  response(Verdict{});
  const Result<void> handled = dispatch(key, decoder, version, response);
  if (handled) return response.take_chunks();

  Encoder refusal{peer_encoding(version)};
  refusal(Verdict{handled.code(), handled.error().message});
  return refusal.take_chunks();
}

Result<void> Peers::dispatch(std::int16_t key, Decoder& request, Version version,
                             Encoder& response) {
  Envelope envelope;
  request(envelope);
  TRY(request.status());
  if (cluster_.known() && envelope.cluster.known() && envelope.cluster != cluster_) {
    return fail(ErrorCode::inconsistent_cluster_id,
                "node {} belongs to cluster {}, and node {} to cluster {}", envelope.from,
                to_string(envelope.cluster), self_, to_string(cluster_));
  }
  if (envelope.to.known() && envelope.to != self_) {
    return fail(ErrorCode::broker_not_available, "this is node {}, and not node {}", self_,
                envelope.to);
  }

  const auto service = services_.find(key);
  if (service == services_.end()) {
    return fail(ErrorCode::unsupported_version, "node {} does not serve API {}", self_, key);
  }
  const PeerApi& api = service->second.api;
  if (version < 0 || version > api.version) {
    return fail(ErrorCode::unsupported_version, "node {} knows {} up to version {}, and not {}",
                self_, api.name, api.version, version);
  }
  return service->second.handler(request, response);
}

}  // namespace reprise
