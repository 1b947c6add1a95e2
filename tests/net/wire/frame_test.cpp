#include "net/wire/frame.hpp"

#include <gtest/gtest.h>

#include "net/wire/messages.hpp"
#include "tests/net/wire/any_message.hpp"

namespace reprise::wire {
namespace {

using namespace std::string_literals;

template <class Request>
std::string request_bytes(const Request& request, Version version) {
  std::vector<Chunk> chunks;
  encode_request(chunks, request, {7, version}, "me").value();
  return std::string{joined(chunks).view()};
}

template <class Request>
std::string response_bytes(const typename Request::Response& response, Version version) {
  std::vector<Chunk> chunks;
  encode_response<Request>(chunks, response, {7, version}).value();
  return std::string{joined(chunks).view()};
}

TEST(Frames, AClassicRequest) {
  const MetadataRequest request{.topics = {{{.name = "t"}}}};
  EXPECT_EQ(request_bytes(request, 1),
            "\0\0\0\x13"
            "\0\3\0\1\0\0\0\7\0\2me"
            "\0\0\0\1\0\1t"s);
}

TEST(Frames, AFlexibleHeaderGainsTagsButItsClientIdKeepsALengthOfTwoBytes) {
  const ApiVersionsRequest request{.software_name = "a", .software_version = "1"};
  EXPECT_EQ(request_bytes(request, 3),
            "\0\0\0\x12"
            "\0\x12\0\3\0\0\0\7\0\2me\0"
            "\2a\2"
            "1\0"s);
}

TEST(Frames, AClientIdMayBeNullAndAHeaderMayCarryTags) {
  const Bytes bytes{
      "\0\x12\0\3\0\0\0\7\xff\xff"
      "\1\5\2xx"
      "\2a\2"
      "1\0"s};
  const RequestFrame frame = decode_request_header(bytes).value();
  EXPECT_EQ(frame.header.client_id, std::nullopt);
  EXPECT_EQ(decode_request<ApiVersionsRequest>(frame)->software_name, "a");
}

TEST(Frames, OnlyTheResponseToApiVersionsHasNoTagsInItsHeader) {
  EXPECT_EQ(response_bytes<ApiVersionsRequest>({.apis = {{3, 0, 13}}}, 3),
            "\0\0\0\x13"
            "\0\0\0\7"
            "\0\0"
            "\2\0\3\0\0\0\x0d\0"
            "\0\0\0\0"
            "\0"s);
  EXPECT_EQ(response_bytes<DeleteTopicsRequest>({}, 4),
            "\0\0\0\x0b"
            "\0\0\0\7\0"
            "\0\0\0\0"
            "\1"
            "\0"s);
}

TEST(Frames, ARefusalOfApiVersionsIsReadInVersionZero) {
  const Bytes frame{
      "\0\0\0\7"
      "\0\x23"
      "\0\0\0\1"
      "\0\x12\0\0\0\2"s};
  const ApiVersionsResponse response = decode_response<ApiVersionsRequest>(frame, {7, 5}).value();
  EXPECT_EQ(response.error, ErrorCode::unsupported_version);
  EXPECT_EQ(response.apis.at(0).newest, 2);
}

TEST(Frames, AFetchedPartitionWithNoRecordsHasEmptyOnesNotNull) {
  const FetchResponse response{.topics = {{.name = "t", .partitions = {{}}}}};
  EXPECT_TRUE(response_bytes<FetchRequest>(response, 11)
                  .ends_with("\xff\xff\xff\xff"
                             "\0\0\0\0"s));
}

TEST(Frames, TheResponseToAnotherRequestIsRefused) {
  const Bytes frame = Bytes{response_bytes<DeleteTopicsRequest>({}, 4)}.from(4);
  EXPECT_EQ(decode_response<DeleteTopicsRequest>(frame, {8, 4}).error().message,
            "the response is to request 7, not to request 8");
}

TEST(Frames, FileRangesStayRangesAndCountTowardsTheSize) {
  const FileRange range{.position = 10, .size = 1'500'000'000};
  FetchResponse response{.topics = {{.partitions = {{.records = range}}}}};
  std::vector<Chunk> chunks;
  encode_response<FetchRequest>(chunks, response, {7, 4}).value();
  ASSERT_EQ(chunks.size(), 2);
  EXPECT_EQ(chunks[1], Chunk{range});
  EXPECT_EQ(load_big_endian<std::uint32_t>(std::get<Bytes>(chunks[0]).data()),
            size_of(chunks[0]) - sizeof(std::int32_t) + range.size);

  response.topics.push_back(response.topics.front());
  EXPECT_EQ(encode_response<FetchRequest>(chunks, response, {8, 4}).code(),
            ErrorCode::message_too_large);
  EXPECT_EQ(chunks.size(), 2);
}

}  // namespace
}  // namespace reprise::wire
