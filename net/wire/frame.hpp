// On the wire a message is a frame: its size in four bytes, a header, and a body. Encoding writes
// the size. Decoding starts after it, because FrameReader has taken it off.
#pragma once

#include <vector>

#include "core/base/decoder.hpp"
#include "core/base/encoder.hpp"
#include "net/wire/api.hpp"

namespace reprise::wire {

struct RequestHeader {
  std::int16_t api_key = 0;
  Version version = 0;
  std::int32_t correlation_id = 0;
  std::optional<std::string> client_id;

  void fields(auto& f) {
    f(api_key);
    f(version);
    f(correlation_id);
    f(client_id);
  }
};

// A request of which only the header has been read, so its API may be one that we do not know.
struct RequestFrame {
  RequestHeader header;
  Bytes rest;
};

// What ties a response to its request.
struct Correlation {
  std::int32_t id = 0;
  Version version = 0;
};

Result<RequestFrame> decode_request_header(Bytes frame);

// The part of framing that is the same for every API.
Encoder begin_request(const Api& api, Correlation correlation, std::string_view client_id);
Encoder begin_response(const Api& api, Correlation correlation);
Result<void> end_frame(Encoder& encoder, std::vector<Chunk>& out);
// The size, the header and the body.
Result<std::vector<Chunk>> frame_of(ByteView header, std::vector<Chunk> body);
Decoder open_request(const Api& api, const RequestFrame& frame);
Result<Decoder> open_response(const Api& api, Correlation correlation, Bytes frame);

// Walking a message's fields is costly to compile, so bodies.cpp does it once for everybody.
template <class Request>
struct Bodies {
  using Response = typename Request::Response;

  static void put(Encoder& encoder, const Request& request);
  static void put(Encoder& encoder, const Response& response);
  static Result<Request> get_request(Decoder decoder);
  static Result<Response> get_response(Decoder decoder);
};

// These append to `out`, so that one send can carry several frames. They fail, and append nothing,
// if the message is too large for a frame.
template <class Request>
Result<void> encode_request(std::vector<Chunk>& out, const Request& request,
                            Correlation correlation, std::string_view client_id) {
  Encoder encoder = begin_request(Request::api, correlation, client_id);
  Bodies<Request>::put(encoder, request);
  return end_frame(encoder, out);
}

template <class Request>
Result<void> encode_response(std::vector<Chunk>& out, const typename Request::Response& response,
                             Correlation correlation) {
  Encoder encoder = begin_response(Request::api, correlation);
  Bodies<Request>::put(encoder, response);
  return end_frame(encoder, out);
}

// The frame's key and version must be ones that Request describes. Bytes after the body are
// ignored: librdkafka sends some.
template <class Request>
Result<Request> decode_request(const RequestFrame& frame) {
  return Bodies<Request>::get_request(open_request(Request::api, frame));
}

// Refuses the response to any other request.
template <class Request>
Result<typename Request::Response> decode_response(Bytes frame, Correlation correlation) {
  return Bodies<Request>::get_response(
      TRY(open_response(Request::api, correlation, std::move(frame))));
}

}  // namespace reprise::wire
