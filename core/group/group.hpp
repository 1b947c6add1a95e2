// What a shard asks of a group, whichever protocol it follows. A group is a plain state machine
// about members. Its offsets are kept beside it, so they stay when it changes its kind.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/env/env.hpp"
#include "core/env/future.hpp"
#include "core/group/classic_messages.hpp"
#include "core/group/group_records.hpp"
#include "core/group/group_settings.hpp"
#include "core/metadata/image.hpp"

namespace reprise {

class Group;

// What all of a broker's groups have in common. Nothing here waits.
struct GroupHost {
  const GroupSettings& settings;
  const Image& image;
  Random& random;
  Probes& probes;
  Logger& log;
  Safeguards safeguards;
};

// One event in a group's life: when it happens, and what follows from it.
struct GroupStep {
  Instant now;
  Timestamp wall;
  // They are appended as one batch, and no answer of the group leaves until that is committed.
  std::vector<Record> records;
  // Takes the group's place after the event. The records must hold the old one's tombstones.
  std::unique_ptr<Group> successor;
};

enum class GroupKind { classic, consumer };

struct CommitClaim {
  MemberClaim claim;
  bool is_transactional = false;
  // Whether the client would understand stale_member_epoch.
  bool knows_epochs = false;
};

class Group {
 public:
  Group(const GroupHost& host, std::string id) : host_(host), id_(std::move(id)) {}
  Group(const Group&) = delete;
  Group& operator=(const Group&) = delete;
  virtual ~Group() = default;

  const std::string& id() const { return id_; }
  virtual GroupKind kind() const = 0;
  // As Kafka spells them: "Stable", "consumer".
  virtual std::string_view state_name() const = 0;
  virtual std::string_view protocol_type() const = 0;
  virtual bool is_empty() const = 0;
  virtual std::size_t member_count() const = 0;
  // Roughly what its members take in memory. Asked after every event.
  virtual std::size_t weight() const = 0;

  // Its records.

  // One of its own kind's, perhaps a tombstone, from a log that may have been compacted.
  virtual Result<void> replay(const GroupRecord& record) = 0;
  // Whether any record of it stands. One that tombstones have left with none is dropped.
  virtual bool is_stored() const = 0;
  virtual void write_tombstones(GroupStep& step) const = 0;

  // Its world.

  // The replay is over: sessions start afresh.
  virtual void on_loaded(GroupStep& step) = 0;
  virtual void on_topics_changed(GroupStep& /*step*/) {}
  // Asked after every event. It may be too early, but on_time() must then put it off.
  virtual std::optional<Instant> next_deadline() const = 0;
  virtual void on_time(GroupStep& step) = 0;
  // The group is about to go: whoever waits for a join or a sync gets this error.
  virtual void abandon(ErrorCode /*error*/) {}

  // Members of the classic protocol. Their group id and session timeout have been checked. A join
  // never reaches an empty group of the other kind, which is replaced first.

  virtual Future<Joined> join(Join join, GroupStep& step) = 0;
  virtual Future<Synced> sync(const Sync& sync, GroupStep& step) = 0;
  virtual Result<void> heartbeat(const MemberClaim& claim, GroupStep& step) = 0;
  // What became of each. Their generations mean nothing.
  virtual std::vector<ErrorCode> leave(std::span<const MemberClaim> leavers, GroupStep& step) = 0;

  // Its offsets.

  // It may renew the member's session, but writes nothing.
  virtual Result<void> check_commit(const CommitClaim& committer,
                                    std::span<const PartitionId> partitions, Instant now) = 0;
  virtual Result<void> check_fetch(const std::optional<std::string>& /*member_id*/,
                                   std::int32_t /*epoch*/) const {
    return {};
  }
  // True also if that cannot be told.
  virtual bool subscribes_to(std::string_view topic) const = 0;
  // From when the retention of an offset in the topic counts. Nothing while it must stay.
  virtual std::optional<Timestamp> unused_since(std::string_view topic, Timestamp committed) const {
    if (subscribes_to(topic)) return std::nullopt;
    return committed;
  }

 protected:
  const GroupHost& host() const { return host_; }

 private:
  const GroupHost& host_;
  const std::string id_;
};

// A blank group of the consumer protocol, to replay into, and the types of record that it takes.
std::unique_ptr<Group> make_consumer_group(const GroupHost& host, std::string id);
bool is_consumer_group_record(std::int16_t type);

// An id that no member has had: "billing-5f0c9a52-..."
std::string new_member_id(Random& random, std::string_view prefix);

}  // namespace reprise
