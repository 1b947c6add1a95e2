// Keeps this node's log a copy of the leader's. Voters and observers do that in the same way.
#pragma once

#include "core/quorum/member.hpp"

namespace reprise {

class Copier {
 public:
  explicit Copier(QuorumMember& member);

 private:
  // All that belongs to one leader in one epoch.
  struct Source {
    LeaderEpoch epoch;
    PeerLink link;
    Offset committed{0};
  };

  void run();
  void copy_from(Source source);
  bool is_current(const Source& source) const;
  bool can_take(const Source& source, const MetadataLog& log) const;
  Fetcher introduction(const Source& source) const;

  Result<void> fetch(Source& source);
  FetchMetadata next_request(const Source& source) const;
  Result<void> append(Source& source, const FetchedMetadata& fetched);
  void cut_back(MetadataLog& log, const LogTip& shared);
  Result<void> fetch_snapshot(const Source& source, MetadataLog& log);

  QuorumMember& member_;
  const Env& env_;
  Raft& raft_;
  // It must not be cancelled while it changes files.
  bool is_writing_ = false;
  Signal written_;
  Scope tasks_;
};

}  // namespace reprise
