#include <gmock/gmock.h>

#include "net/client/cursor.hpp"
#include "net/client/fetch_session.hpp"

namespace reprise::client {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

// What a broker might answer to one fetch.
class FetchedLog : public testing::Test {
 protected:
  // One record, in a batch that ends before `end`. With a producer it is in a transaction.
  void add_data(std::int64_t offset, std::int64_t end, ProducerId producer = {}) {
    const std::vector<Record> records{{.timestamp = Timestamp{1}}};
    Batch batch = build_batch(records, Compression::none, {producer});
    if (producer.known()) batch.header.attributes |= BatchHeader::transactional_bit;
    add(batch, offset, end);
  }

  void add_marker(std::int64_t offset, ProducerId producer, bool commits) {
    add(build_marker({producer, ProducerEpoch{0}, commits}, Timestamp{1}), offset, offset + 1);
  }

  void add(Batch batch, std::int64_t offset, std::int64_t end) {
    batch.header.length = static_cast<std::int32_t>(
        BatchHeader::encoded_size - BatchHeader::prefix_size + batch.records.size());
    batch.header.base_offset = Offset{offset};
    batch.header.last_offset_delta = static_cast<std::int32_t>(end - offset - 1);
    batch.header.leader_epoch = LeaderEpoch{static_cast<std::int32_t>(offset)};
    batch.header.crc = batch.checksum();
    log += batch.encode().view();
  }

  std::vector<std::int64_t> offsets_taken(std::ptrdiff_t most = 100) {
    std::vector<std::int64_t> offsets;
    for (const Record& record : cursor.take(most)) offsets.push_back(record.offset.value);
    return offsets;
  }

  std::string log;
  Cursor cursor{.next_fetch = Offset{0}};
};

TEST_F(FetchedLog, APositionMovesPastWhatCompactionHasLeft) {
  add_data(3, 6);
  add_data(10, 12);
  add({}, 20, 25);
  ASSERT_TRUE(cursor.absorb(Bytes{log}));
  EXPECT_THAT(offsets_taken(1), ElementsAre(3));
  EXPECT_EQ(cursor.to_commit(), (CommittedOffset{Offset{10}, LeaderEpoch{10}}));
  EXPECT_THAT(offsets_taken(), ElementsAre(10));
  EXPECT_EQ(cursor.to_commit(), (CommittedOffset{Offset{25}, LeaderEpoch{20}}));
}

TEST_F(FetchedLog, AnAbortedTransactionLastsFromItsFirstOffsetToItsMarker) {
  const ProducerId wavering{7};
  const ProducerId steady{8};
  add_data(2, 3, wavering);
  add_data(3, 4, steady);
  add_marker(4, wavering, false);
  add_data(5, 6, wavering);
  add_marker(6, wavering, true);
  add_data(7, 8, wavering);
  add_data(8, 9);
  add_marker(9, steady, true);
  AbortFilter filter;
  filter.add(wavering, Offset{7});
  filter.add(wavering, Offset{0});
  ASSERT_TRUE(cursor.absorb(Bytes{log}, filter));
  EXPECT_THAT(offsets_taken(), ElementsAre(3, 5, 8));
  EXPECT_EQ(cursor.position(), Offset{10});
}

class FetchSessions : public testing::Test {
 protected:
  // From each partition's number to its offset.
  wire::FetchRequest ask(const std::map<int, int>& offsets, std::uint8_t topic_id = 1) {
    wire::FetchRequest request{.topics = {{"orders", TopicId{{topic_id}}}}};
    for (const auto& [index, offset] : offsets) {
      request.topics[0].partitions.push_back({.index = index, .fetch_offset = Offset{offset}});
    }
    session.abridge(request);
    return request;
  }

  FetchSession session;
};

TEST_F(FetchSessions, NameOnlyWhatHasChanged) {
  EXPECT_EQ(ask({{0, 5}, {1, 5}, {2, 5}}).session_epoch, 0);
  session.follow({.session_id = 42});
  const wire::FetchRequest second = ask({{0, 5}, {1, 6}});
  EXPECT_EQ(second.session_id, 42);
  EXPECT_EQ(second.session_epoch, 1);
  EXPECT_THAT(second.topics.at(0).partitions,
              ElementsAre(testing::Field(&wire::FetchRequest::Partition::index, 1)));
  EXPECT_THAT(second.forgotten_topics.at(0).partitions, ElementsAre(2));
  session.follow({.session_id = 42});
  EXPECT_THAT(ask({{0, 5}, {1, 6}}).topics, IsEmpty());
}

TEST_F(FetchSessions, StartOverAfterSilenceARefusalOrANewTopic) {
  const auto open = [&] {
    ask({{0, 5}});
    session.follow({.session_id = 42});
  };
  const auto is_full = [](const wire::FetchRequest& request) {
    return request.session_epoch == 0 && request.topics.size() == 1;
  };
  open();
  EXPECT_FALSE(is_full(ask({{0, 5}})));
  EXPECT_TRUE(is_full(ask({{0, 5}})));

  open();
  ask({{0, 5}});
  session.follow({.error = ErrorCode::fetch_session_id_not_found});
  EXPECT_FALSE(session.is_open());
  EXPECT_TRUE(is_full(ask({{0, 5}})));

  open();
  EXPECT_TRUE(is_full(ask({{0, 5}}, 2)));
}

}  // namespace
}  // namespace reprise::client
