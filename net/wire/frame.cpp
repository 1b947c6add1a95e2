#include "net/wire/frame.hpp"

#include <algorithm>
#include <iterator>

#include "net/wire/api_versions.hpp"

namespace reprise::wire {
namespace {

// Headers keep the old encoding in flexible versions, and only gain tagged fields at their end.
constexpr Encoding header_encoding{};

bool is_api_versions(const Api& api) {
  return api.key == ApiVersionsRequest::api.key;
}

// A client reads the answer to ApiVersions before it knows what the broker speaks.
bool response_header_has_tags(const Api& api, Version version) {
  return api.encoding(version).flexible && !is_api_versions(api);
}

// A broker that lacks the version of ApiVersions that it was sent says so in version 0.
Encoding response_encoding(const Api& api, Version version, const Bytes& body) {
  if (!is_api_versions(api)) return api.encoding(version);
  const Result<ErrorCode> error = decode<ErrorCode>(body, header_encoding);
  const bool refused = error && *error == ErrorCode::unsupported_version;
  return api.encoding(refused ? Version{0} : version);
}

}  // namespace

Result<RequestFrame> decode_request_header(Bytes frame) {
  RequestHeader header;
  Decoder decoder{std::move(frame), header_encoding};
  decoder(header);
  TRY(decoder.status());
  return RequestFrame{std::move(header), decoder.rest()};
}

Encoder begin_request(const Api& api, Correlation correlation, std::string_view client_id) {
  Encoder encoder{header_encoding};
  encoder(RequestHeader{api.key, correlation.version, correlation.id, std::string{client_id}});
  if (api.encoding(correlation.version).flexible) encoder.put_varint(0);
  encoder.switch_to(api.encoding(correlation.version));
  return encoder;
}

Encoder begin_response(const Api& api, Correlation correlation) {
  Encoder encoder{api.encoding(correlation.version)};
  encoder(correlation.id);
  if (response_header_has_tags(api, correlation.version)) encoder.put_varint(0);
  return encoder;
}

Result<void> end_frame(Encoder& encoder, std::vector<Chunk>& out) {
  if (encoder.size() > std::numeric_limits<std::int32_t>::max()) {
    return fail(ErrorCode::message_too_large, "no frame holds {} bytes", encoder.size());
  }
  std::string size;
  append_big_endian(size, static_cast<std::int32_t>(encoder.size()));
  std::vector<Chunk> message = encoder.take_chunks();
  if (out.empty()) out.reserve(1 + message.size());
  out.emplace_back(Bytes{std::move(size)});
  std::ranges::move(message, std::back_inserter(out));
  return {};
}

Decoder open_request(const Api& api, const RequestFrame& frame) {
  const Encoding encoding = api.encoding(frame.header.version);
  Decoder decoder{frame.rest, encoding};
  if (encoding.flexible) decoder.skip_tagged_fields();
  return decoder;
}

Result<Decoder> open_response(const Api& api, Correlation correlation, Bytes frame) {
  Decoder decoder{std::move(frame), header_encoding};
  std::int32_t id = 0;
  decoder(id);
  if (response_header_has_tags(api, correlation.version)) decoder.skip_tagged_fields();
  TRY(decoder.status());
  if (id != correlation.id) {
    return fail(ErrorCode::invalid_request, "the response is to request {}, not to request {}", id,
                correlation.id);
  }
  decoder.switch_to(response_encoding(api, correlation.version, decoder.rest()));
  return decoder;
}

}  // namespace reprise::wire
