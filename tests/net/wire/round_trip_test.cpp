#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "net/wire/frame.hpp"
#include "net/wire/messages.hpp"
#include "tests/net/wire/any_message.hpp"

namespace reprise::wire {
namespace {

constexpr std::int32_t correlation_id = 77;

// A frame without its size, and the message that it was made from, printed.
struct Sample {
  Bytes frame;
  std::string message;
};

// One direction of one API, with its type out of sight so that the properties compile once.
struct Direction {
  Api api;
  Sample (*make)(std::uint64_t seed, Version version);
  Result<std::string> (*read)(const Bytes& frame, Version version);
};

Bytes without_size(const std::vector<Chunk>& chunks) {
  const Bytes frame = joined(chunks);
  EXPECT_EQ(load_big_endian<std::uint32_t>(frame.data()), frame.size() - 4);
  return frame.from(4);
}

template <class Request>
Sample make_request(std::uint64_t seed, Version version) {
  auto request = any_message<Request>(seed, version);
  std::vector<Chunk> chunks;
  encode_request(chunks, request, {correlation_id, version}, "test").value();
  return {without_size(chunks), printed(std::move(request))};
}

template <class Request>
Result<std::string> read_request(const Bytes& bytes, Version /*in the header*/) {
  const RequestFrame frame = TRY(decode_request_header(bytes));
  return printed(TRY(decode_request<Request>(frame)));
}

template <class Request>
Sample make_response(std::uint64_t seed, Version version) {
  auto response = any_message<typename Request::Response>(seed, version);
  if constexpr (std::is_same_v<Request, ApiVersionsRequest>) {
    // This one error is always sent in version 0.
    if (response.error == ErrorCode::unsupported_version) response.error = ErrorCode::none;
  }
  std::vector<Chunk> chunks;
  encode_response<Request>(chunks, response, {correlation_id, version}).value();
  return {without_size(chunks), printed(std::move(response))};
}

template <class Request>
Result<std::string> read_response(const Bytes& frame, Version version) {
  return printed(TRY(decode_response<Request>(frame, {correlation_id, version})));
}

template <class... Request>
std::vector<Direction> both_directions_of(Requests<Request...> /*all*/) {
  return {{Request::api, make_request<Request>, read_request<Request>}...,
          {Request::api, make_response<Request>, read_response<Request>}...};
}

void for_each_version(const std::function<void(const Direction&, Version)>& check) {
  for (const Direction& direction : both_directions_of(EveryRequest{})) {
    const Versions versions = direction.api.versions;
    for (Version version = versions.oldest; version <= versions.newest; ++version) {
      RC_LOG() << direction.api.name << " version " << version << '\n';
      check(direction, version);
    }
  }
}

std::uint64_t any_seed() {
  return *rc::gen::noShrink(rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<std::uint64_t>()));
}

RC_GTEST_PROP(Messages, RoundTripAtEveryVersion, ()) {
  const std::uint64_t seed = any_seed();
  for_each_version([&](const Direction& direction, Version version) {
    const Sample sample = direction.make(seed, version);
    const Result<std::string> read = direction.read(sample.frame, version);
    RC_ASSERT((read ? *read : read.error().message) == sample.message);
  });
}

RC_GTEST_PROP(Messages, AreRefusedWhenCutShort, ()) {
  std::mt19937_64 random{any_seed()};
  for_each_version([&](const Direction& direction, Version version) {
    const Bytes whole = direction.make(random(), version).frame;
    const Bytes cut = whole.slice(0, random() % whole.size());
    RC_ASSERT(direction.read(cut, version).code() == ErrorCode::invalid_request);
  });
}

RC_GTEST_PROP(Messages, WithRandomBytesInThemAreReadOrRefused, ()) {
  std::mt19937_64 random{any_seed()};
  for_each_version([&](const Direction& direction, Version version) {
    std::string bytes{direction.make(random(), version).frame.view()};
    for (std::size_t left = 1 + random() % 8; left > 0; --left) {
      const std::size_t place = random() % bytes.size();
      bytes[place] = static_cast<char>(random());
    }
    const ErrorCode code = direction.read(Bytes{bytes}, version).code();
    RC_ASSERT(code == ErrorCode::none || code == ErrorCode::invalid_request);
  });
}

}  // namespace
}  // namespace reprise::wire
