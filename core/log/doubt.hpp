// A log that caches its writes vouches for records that a power loss can take, and afterwards
// nothing in its files shows that they were there. So it caches only while the checkpoint says so.
// A clean stop takes that mark away; a start that finds it puts the log in doubt.
#pragma once

#include "core/env/safeguards.hpp"

namespace reprise {

struct SavedDoubt {
  bool runs_cached = false;
  bool stands = false;

  void fields(auto& f) {
    f(runs_cached);
    f(stands);
  }
};

class Doubt {
 public:
  Doubt(Safeguards safeguards, SavedDoubt saved)
      : outlives_restarts_(safeguards.guard_against(Safeguard::false_clean_shutdown)),
        stands_(saved.stands || saved.runs_cached) {}

  bool stands() const { return stands_; }
  void raise() { stands_ = true; }
  void settle() { stands_ = false; }

  // Caching ends at once, and begins when a checkpoint has recorded the wish.
  bool caching() const { return caching_; }
  bool wants_caching() const { return wants_caching_; }
  void want_caching(bool wanted) {
    wants_caching_ = wanted;
    caching_ = caching_ && wanted;
  }

  // For a checkpoint that also syncs all that the log holds.
  SavedDoubt capture() const { return {wants_caching_, stands_ && outlives_restarts_}; }
  void on_saved(SavedDoubt saved) { caching_ = saved.runs_cached && wants_caching_; }

 private:
  bool outlives_restarts_;
  bool stands_;
  bool wants_caching_ = false;
  bool caching_ = false;
};

}  // namespace reprise
