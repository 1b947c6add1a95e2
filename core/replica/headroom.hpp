// A disk that is quite full takes a node out of service, and then nothing can free it: even a
// deletion needs a checkpoint. So a node keeps a reserve, and gives it up in this order:
//
//   less than the reserve is free    producers are refused
//   less than half of it             followers copy only internal topics, and compaction pauses
//   the rest                         is for metadata, offsets, markers, checkpoints and recovery
//
// Followers go on for longer than producers, so that they can take in what was acknowledged on a
// leader with a disk like theirs. This class does no I/O; keep_measuring() feeds it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/env/env.hpp"

namespace reprise {

class Headroom {
 public:
  // If none is given: a tenth of the disk, and at most 1 GiB. With 0, nothing is ever refused.
  explicit Headroom(std::optional<std::int64_t> reserve = {}) : given_reserve_(reserve) {}

  bool admits_producers() const { return !producers_.is_shut; }
  bool admits_copies() const { return !copies_.is_shut; }
  // The most to fetch from one leader at a time, so that a few fetches cannot fill the disk.
  std::int64_t largest_copy() const;
  // As last measured. All is 0 until then.
  const DiskSpace& space() const { return space_; }
  std::int64_t reserve() const;

  // These bytes are about to be written, and count as gone until the disk is measured again.
  void charge(std::uint64_t bytes);
  // Whether so much has been charged that the estimate is no longer to be trusted.
  bool wants_measuring() const { return charged_ > trusted_; }
  Signal& measuring_wanted() { return measuring_wanted_; }

  void begin_measuring() { charged_before_ = charged_; }
  void on_measured(const DiskSpace& space);

 private:
  struct Gate {
    bool is_shut = false;

    void review(std::int64_t free, std::int64_t least);
  };

  std::int64_t estimate() const;
  void review();

  std::optional<std::int64_t> given_reserve_;
  DiskSpace space_;
  std::int64_t charged_ = 0;
  std::int64_t charged_before_ = 0;  // The measuring that is under way.
  std::int64_t trusted_ = 0;
  Gate producers_;
  Gate copies_;
  Signal measuring_wanted_;
};

// A disk that cannot be measured is taken to be as it last was.
void measure(const Env& env, const std::string& folder, Headroom& headroom);
// Every second, and sooner as the room runs out. Until the task is cancelled.
void keep_measuring(const Env& env, const std::string& folder, Headroom& headroom);

}  // namespace reprise
