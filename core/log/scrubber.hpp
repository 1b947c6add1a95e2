// Reads every batch of every log, slowly, again and again. Rot in records that nobody reads would
// otherwise be found when this is their last copy.
#pragma once

#include <chrono>
#include <cstdint>

#include "core/env/scope.hpp"
#include "core/log/committer.hpp"

namespace reprise {

class Scrubber {
 public:
  // See FolderSettings.
  Scrubber(const Env& env, const Committer& committer, std::chrono::milliseconds interval,
           std::int64_t bytes_per_second)
      : env_(env),
        committer_(committer),
        interval_(interval),
        bytes_per_second_(bytes_per_second),
        task_(env) {}

  void start();

 private:
  void keep_scrubbing();
  void scrub_all();
  void pace(std::size_t bytes);

  const Env& env_;
  const Committer& committer_;
  const std::chrono::milliseconds interval_;
  const std::int64_t bytes_per_second_;
  std::int64_t bytes_since_pause_ = 0;
  Scope task_;
};

}  // namespace reprise
