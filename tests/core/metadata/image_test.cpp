#include "core/metadata/image.hpp"

#include <gtest/gtest.h>

namespace reprise {
namespace {

Uuid numbered(int number) {
  return {{static_cast<std::uint8_t>(number / 256), static_cast<std::uint8_t>(number % 256), 1}};
}

Image through_snapshot(const Image& image) {
  Image restored;
  for (const MetadataRecord& record : image.snapshot()) {
    restored.apply(decode_metadata_record(encode_metadata_record(record)).value());
  }
  return restored;
}

TEST(ImageSnapshot, RemembersWhatDeletedTopicsLeaveToTheirNamesakes) {
  Image image;
  image.apply(TopicCreated{numbered(1), "gone"});
  image.apply(ProducerIdsReserved{{1}, {0}, {1000}});
  image.apply(TopicDeleted{numbered(1)});
  image.apply(TopicCreated{numbered(2), "heir", {500}});
  image.apply(ProducerIdsReserved{{1}, {1000}, {2000}});

  const Image restored = through_snapshot(image);
  EXPECT_EQ(restored.producers_at_deletion("gone").value, 1000);
  EXPECT_EQ(restored.producers_at_deletion("other").value, 0);
  EXPECT_EQ(restored.topic("heir")->inherited_producers.value, 500);
  EXPECT_EQ(restored.next_producer_id().value, 2000);
}

TEST(ImageSnapshot, KeepsBrokersLivesApart) {
  Image image;
  image.apply(BrokerRegistered{.id = {1}, .epoch = {7}});
  image.apply(BrokerRegistered{.id = {2}, .epoch = {3}});
  image.apply(BrokerStatusChanged{{1}, BrokerStatus::fenced});

  const Image restored = through_snapshot(image);
  EXPECT_EQ(restored.broker({1})->status, BrokerStatus::fenced);
  EXPECT_TRUE(restored.broker({2})->is_live());
  EXPECT_EQ(restored.next_broker_epoch().value, 8);
}

TEST(ImageSnapshot, HoldsOnlyTheLatestGrantedRequests) {
  Image image;
  for (int request = 0; request < 2000; ++request) image.apply(RequestGranted{numbered(request)});
  const Image restored = through_snapshot(image);
  EXPECT_FALSE(restored.has_granted(numbered(0)));
  EXPECT_TRUE(restored.has_granted(numbered(1000)));
}

TEST(MetadataRecords, OfALaterReleaseAreRefused) {
  using namespace std::string_literals;
  EXPECT_EQ(decode_metadata_record(Bytes{"\0\x63\0\1"s}).code(), ErrorCode::unsupported_version);
  EXPECT_EQ(decode_metadata_record(Bytes{"\0\1\0\x63"s}).code(), ErrorCode::unsupported_version);
}

}  // namespace
}  // namespace reprise
