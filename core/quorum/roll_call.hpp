// What a node without a leader concludes from the answers to its greetings: that it should found a
// cluster, or that it has strayed into another. No I/O.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "core/quorum/messages.hpp"

namespace reprise {

class RollCall {
 public:
  // As in the settings. With neither list, the node is a cluster of one.
  RollCall(const Voter& self, const std::vector<PeerAddress>& voters,
           const std::vector<Address>& bootstrap_servers);

  // The other nodes that the settings name.
  std::vector<PeerAddress> contacts() const;

  void on_answer(const Address& address, const QuorumGreeting& answer);
  // The address is this node's own, under another name.
  void on_own_answer(const Address& address);
  void on_silence(const Address& address);
  // Returns whether that is news.
  bool on_other_cluster(const Address& address);
  void forget_answers() { answers_.clear(); }

  // The first voters, if the node that greets so should found the cluster now. `in_log` are the
  // voters of an unfinished founding, if it holds one.
  std::optional<VoterSet> founders(const QuorumGreeting& own, const VoterSet& in_log) const;

  // Whether the settings name another cluster than that of these voters.
  bool is_stranger(const VoterSet& voters) const;

 private:
  enum class Kind { silent, blank, member, foreign };
  struct Answer {
    Kind kind = Kind::silent;
    QuorumGreeting greeting;
  };

  bool answered(const Address& address, Kind kind) const;

  NodeId self_;
  bool names_voters_;
  std::vector<PeerAddress> named_;
  std::map<Address, Answer> answers_;
};

}  // namespace reprise
