// Each safeguard is a rule whose absence has lost, doubled or reordered data in some real system.
// The simulator can switch one off, to replay that bug and to prove that its checkers see it. Off
// only omits the protection. The real runtime has no way to do so.
#pragma once

#include <cstdint>
#include <string_view>

namespace reprise {

// Named for the bug that each prevents.
enum class Safeguard {
  dir_not_synced,
  rot_as_torn_tail,
  raft_reply_before_sync,
  retry_not_recognised,
  first_batch_overtaken,
  producer_state_dropped,
  producer_id_reused,
};

struct SafeguardDescription {
  Safeguard safeguard;
  std::string_view name;
  std::string_view rule;
};

inline constexpr SafeguardDescription all_safeguards[] = {
    {Safeguard::dir_not_synced, "dir-not-synced",
     "Nothing in a new segment counts as durable until its directory is synced."},
    {Safeguard::rot_as_torn_tail, "rot-as-torn-tail",
     "A log that ends below its synced offset is damaged: it goes offline and is not cut."},
    {Safeguard::raft_reply_before_sync, "raft-reply-before-sync",
     "A voter counts only the metadata that it has synced."},
    {Safeguard::retry_not_recognised, "retry-not-recognised",
     "A retry of one of a producer's last five batches gets its original offset."},
    {Safeguard::first_batch_overtaken, "first-batch-overtaken",
     "An unknown producer starts at sequence 0 wherever its state cannot have expired."},
    {Safeguard::producer_state_dropped, "producer-state-dropped",
     "A producer's state outlives the deletion of its records."},
    {Safeguard::producer_id_reused, "producer-id-reused",
     "A block of producer ids is committed before any of them is handed out."},
};

class Safeguards {
 public:
  bool guard_against(Safeguard bug) const { return (off_ & bit(bug)) == 0; }

  Safeguards without(Safeguard bug) const {
    Safeguards fewer = *this;
    fewer.off_ |= bit(bug);
    return fewer;
  }

 private:
  static std::uint64_t bit(Safeguard bug) { return std::uint64_t{1} << static_cast<unsigned>(bug); }

  std::uint64_t off_ = 0;
};

}  // namespace reprise
