#pragma once

#include "core/env/clock.hpp"

namespace reprise {

// Every delay in the quorum follows from two settings.
struct QuorumTiming {
  Duration election_timeout = std::chrono::seconds{1};
  Duration fetch_timeout = std::chrono::seconds{2};

  // Between the turns of two voters to stand: time enough for the first to ask the second.
  Duration stagger() const { return election_timeout / 20; }
  // Whoever has to ask again waits twice as long each time, up to this.
  Duration longest_pause() const { return election_timeout / 2; }
  // How long a leader holds a voter's fetch when there is no news.
  Duration poll() const { return fetch_timeout / 4; }
  // Longer than its followers' patience, so that a leader never gives up before they do.
  Duration resign_after() const { return fetch_timeout * 3 / 2; }
  // How long a leader that hands over waits for its successor to catch up.
  Duration drain() const { return election_timeout / 4; }
};

}  // namespace reprise
