#include "net/peer/frames.hpp"

namespace reprise::peer {
namespace {

wire::Api as_wire_api(std::int16_t key) {
  return {.key = key, .flexible_from = 0};
}

Result<std::vector<Chunk>> frame_under(Encoder header, std::vector<Chunk> body) {
  return wire::frame_of(header.take_bytes().view(), std::move(body));
}

}  // namespace

Result<std::vector<Chunk>> frame_request(const PeerApi& api, std::int32_t correlation_id,
                                         std::string_view pass, std::vector<Chunk> body) {
  const wire::Correlation correlation{correlation_id, api.version};
  return frame_under(wire::begin_request(as_wire_api(api.key), correlation, pass), std::move(body));
}

Result<std::vector<Chunk>> frame_response(std::int32_t correlation_id, std::vector<Chunk> body) {
  const wire::Api api = as_wire_api(PeerApi::first_key);
  return frame_under(wire::begin_response(api, {correlation_id}), std::move(body));
}

Result<Bytes> body_of(const wire::RequestFrame& request) {
  const Decoder decoder = wire::open_request(as_wire_api(request.header.api_key), request);
  TRY(decoder.status());
  return decoder.rest();
}

Result<Reply> open_reply(Bytes frame) {
  Decoder decoder{std::move(frame), {}};
  Reply reply;
  decoder(reply.correlation_id);
  decoder.skip_tagged_fields();
  TRY(decoder.status());
  reply.body = decoder.rest();
  return reply;
}

}  // namespace reprise::peer
