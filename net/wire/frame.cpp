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
  std::vector<Chunk> frame = TRY(frame_of({}, encoder.take_chunks()));
  if (out.empty()) {
    out = std::move(frame);
  } else {
    std::ranges::move(frame, std::back_inserter(out));
  }
  return {};
}

Result<std::vector<Chunk>> frame_of(ByteView header, std::vector<Chunk> body) {
  std::size_t size = header.size();
  for (const Chunk& chunk : body) size += size_of(chunk);
  if (size > std::numeric_limits<std::int32_t>::max()) {
    return fail(ErrorCode::message_too_large, "no frame holds {} bytes", size);
  }

  // Most frames are small, and then are one piece.
  constexpr std::size_t largest_copied = 4096;
  const Bytes* first = body.empty() ? nullptr : std::get_if<Bytes>(&body.front());
  if (first == nullptr || first->size() > largest_copied) body.emplace(body.begin(), Bytes{});
  const ByteView beginning = std::get<Bytes>(body.front()).view();

  std::string head;
  head.reserve(sizeof(std::int32_t) + header.size() + beginning.size());
  append_big_endian(head, static_cast<std::int32_t>(size));
  head.append(header).append(beginning);
  body.front() = Bytes{std::move(head)};
  return body;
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
