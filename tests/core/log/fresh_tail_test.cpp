#include <gmock/gmock.h>

#include "tests/core/log/log_rig.hpp"

namespace reprise {
namespace {

// Writes a batch and reads it, as one does who tails the log.
Chunk write_and_tail(const OpenLog& open, const std::string& value) {
  const Offset from = open.log.end();
  open.append({value});
  open.wait_until_written();
  return open.log.to_send(open.log.read(from, open.log.written(), 1 << 20, true).value());
}

bool is_from_memory(const Chunk& chunk) {
  return std::holds_alternative<Bytes>(chunk);
}

Bytes content_of(const OpenLog& open, const FileRange& range) {
  return await(open.env, range.file->read(range.position, range.size)).value();
}

TEST(FreshTail, AReaderAtTheEndCostsNoReadOfTheDisk) {
  LogRig rig;
  rig.run([&](const OpenLog& open) {
    EXPECT_FALSE(is_from_memory(write_and_tail(open, "the first shows that there is a reader")));
    rig.drive.counters = {};
    for (int i = 0; i < 200; ++i) EXPECT_TRUE(is_from_memory(write_and_tail(open, "small")));
    EXPECT_FALSE(is_from_memory(write_and_tail(open, std::string(100'000, 'x'))));
    EXPECT_EQ(rig.drive.counters.reads, 0U);
  });
}

TEST(FreshTail, GivesTheSameAnswersAsTheFile) {
  constexpr std::int64_t end = 21;
  const auto answers = [](bool is_tailed) {
    std::vector<Bytes> all;
    LogRig{}.run([&](const OpenLog& open) {
      open.append({"first"});
      open.wait_until_written();
      if (is_tailed) open.log.read({0}, {1}, 1000, true).value();
      for (std::size_t i = 0; open.log.end().value < end; ++i) {
        open.append({std::string(9 * i, 'x'), "y"});
      }
      open.wait_until_written();
      for (std::int64_t asked = 0; asked < end * end * 4; ++asked) {
        const std::uint64_t max_bytes = asked / (end * end) % 2 == 0 ? 100 : 400;
        const bool regardless = asked < end * end * 2;
        const FileRange range =
            open.log.read({asked % end}, {asked / end % end + 1}, max_bytes, regardless).value();
        const Chunk sent = open.log.to_send(range);
        if (range.size == 0) {
          all.emplace_back();
        } else {
          all.push_back(is_from_memory(sent) ? std::get<Bytes>(sent) : content_of(open, range));
        }
      }
    });
    return all;
  };
  EXPECT_TRUE(answers(true) == answers(false));
}

TEST(FreshTail, KeepsNothingOnceTheReaderHasGone) {
  LogRig{}.run([](const OpenLog& open) {
    write_and_tail(open, "read");
    for (int i = 0; i < 100; ++i) open.append({"unread"});
    EXPECT_FALSE(is_from_memory(write_and_tail(open, "read again")));
  });
}

TEST(FreshTail, AllLogsShareOneBudget) {
  LogRig{}.run([](const OpenLog& open) {
    write_and_tail(open, "read");
    write_and_tail(open, "kept");
    const FileRange range = open.log.read({1}, {2}, 1000, true).value();
    EXPECT_TRUE(is_from_memory(open.log.to_send(range)));
    for (int i = 0; i < 200; ++i) write_and_tail(open.partition(1), std::string(20'000, 'x'));
    EXPECT_EQ(open.log.to_send(range), Chunk{range});
  });
}

TEST(FreshTail, WhatIsCutAwayIsForgotten) {
  LogRig{}.run([](const OpenLog& open) {
    write_and_tail(open, "kept");
    write_and_tail(open, "old");
    open.log.truncate({1}).value();
    write_and_tail(open, "new");
    EXPECT_THAT(open.values(), testing::ElementsAre("kept", "new"));
    const FileRange range = open.log.read({1}, {2}, 1000, true).value();
    EXPECT_EQ(open.log.to_send(range), Chunk{range});
  });
}

}  // namespace
}  // namespace reprise
