#pragma once

#include <map>
#include <tuple>

#include "net/wire/fetch.hpp"

namespace reprise::client {

// What one broker remembers of our fetches (KIP-227), so that each names only what has changed. It
// does no I/O. After a request whose answer it is not shown, it starts a new session.
class FetchSession {
 public:
  // Takes a request that names all that is wanted.
  void abridge(wire::FetchRequest& request);
  void follow(const wire::FetchResponse& response);

  bool is_open() const { return id_ != 0; }
  wire::FetchRequest farewell() const { return {.session_id = id_, .session_epoch = -1}; }

 private:
  using Key = std::pair<TopicPartition, TopicId>;
  using Wish = std::tuple<LeaderEpoch, Offset, LeaderEpoch, std::int32_t>;

  bool replaces_a_topic(const wire::FetchRequest& request) const;

  std::int32_t id_ = 0;
  std::int32_t next_epoch_ = 0;  // 0 asks for a new session, in place of the one named.
  std::int32_t sent_epoch_ = 0;
  std::map<Key, Wish> wishes_;
};

}  // namespace reprise::client
