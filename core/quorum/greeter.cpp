#include "core/quorum/greeter.hpp"

#include "core/env/wait.hpp"

namespace reprise {

Greeter::Greeter(QuorumMember& member)
    : member_(member),
      env_(member.env()),
      raft_(member.raft()),
      roll_call_(raft_.self(), member.settings().voters, member.settings().bootstrap_servers),
      tasks_(env_) {
  member_.peers().serve<QuorumGreeting>([this](const QuorumGreeting& greeting) {
    take_in(greeting);
    return Result<QuorumGreeting>{own_greeting()};
  });
  consider_founding();
  tasks_.spawn([this] { run(); });
}

void Greeter::run() {
  const QuorumTiming& timing = member_.timing();
  Duration pause = timing.stagger() / 2;
  while (member_.health().code() != ErrorCode::inconsistent_cluster_id) {
    const Reign reign = raft_.reign(member_.now());
    const bool was_alone = raft_.is_alone();
    const auto has_changed = [&] {
      return raft_.reign(member_.now()) != reign || raft_.is_alone() != was_alone;
    };

    // A lone voter needs no leader but itself. It searches to learn whether it is a stranger.
    if (was_alone ? !roll_call_.contacts().empty() : !reign.leader.node.known()) {
      search();
      wait_until(env_, member_.changed(), member_.now() + pause, has_changed);
      pause = std::min(2 * pause, was_alone ? timing.fetch_timeout : timing.longest_pause());
    } else if (raft_.leadership() != nullptr && !was_alone) {
      announce();
      wait_until(env_, member_.changed(), member_.now() + timing.fetch_timeout, has_changed);
    } else {
      wait(env_, member_.changed(), has_changed);
    }

    if (has_changed()) pause = timing.stagger() / 2;
    if (has_changed() && reign.leader.node.known()) roll_call_.forget_answers();
  }
}

void Greeter::search() {
  consider_founding();
  for (const PeerAddress& contact : roll_call_.contacts()) greet(contact);
  for (const Voter& voter : last_known_voters()) {
    greet({voter.node, voter.address});
    greet(member_.address_of(voter.node));
  }
}

void Greeter::announce() {
  for (const Voter& voter : raft_.voters()) {
    const bool is_in_touch = raft_.leadership()->is_in_touch(key_of(voter), member_.now());
    if (!is_in_touch) greet(member_.address_of(voter.node));
  }
}

void Greeter::greet(const PeerAddress& peer) {
  if (peer.node == raft_.self().node || peer.address.host.empty()) return;
  const std::pair key{peer.address, raft_.reign(member_.now()).leader.node};
  if (!under_way_.insert(key).second) return;
  tasks_.spawn([this, peer, key] {
    const Instant deadline = env_.clock.after(member_.settings().request_timeout);
    const Result<QuorumGreeting> answer = member_.link_to(peer).call(own_greeting(), deadline);
    under_way_.erase(key);
    if (!answer) return on_failure(peer.address, answer.error());

    if (key_of(answer->from) == key_of(raft_.self())) {
      roll_call_.on_own_answer(peer.address);
    } else {
      roll_call_.on_answer(peer.address, *answer);
      take_in(*answer);
    }
    consider_founding();
  });
}

void Greeter::take_in(const QuorumGreeting& greeting) {
  member_.note_address(greeting.from);
  if (greeting.reign.leader.node == greeting.from.node) {
    raft_.on_announcement(greeting.reign, member_.now());
  } else {
    raft_.on_news(greeting.reign, member_.now());
  }
  member_.settle();
}

void Greeter::on_failure(const Address& address, const Error& error) {
  if (error.code == ErrorCode::inconsistent_cluster_id) {
    refusal_ = error.message;
    if (roll_call_.on_other_cluster(address)) {
      env_.log.warning("{} refuses this node: {}", to_string(address), refusal_);
    }
  } else {
    roll_call_.on_silence(address);
  }

  const bool has_company = raft_.reign(member_.now()).leader.node.known() && !raft_.is_alone();
  if (has_company || !roll_call_.is_stranger(last_known_voters())) return;
  member_.fail_for_good(fail(ErrorCode::inconsistent_cluster_id,
                             "{}; correct log.dirs or the quorum's addresses, or empty the data "
                             "folder to join as a new node",
                             refusal_));
  member_.settle();
}

void Greeter::consider_founding() {
  const bool is_busy = raft_.role() == Raft::Role::candidate || raft_.is_alone() ||
                       raft_.reign(member_.now()).leader.node.known();
  if (is_busy) return;
  std::optional<VoterSet> founders = roll_call_.founders(own_greeting(), raft_.voters());
  if (!founders) return;
  if (raft_.voters().size() > 0) env_.probes.reached("an unfinished founding is carried on");
  roll_call_.forget_answers();
  member_.settle();
  raft_.found(std::move(*founders), member_.now());
  member_.settle();
}

QuorumGreeting Greeter::own_greeting() const {
  return {raft_.self(), raft_.reign(member_.now()), member_.is_blank() && raft_.takes_part(),
          member_.metadata().tip()};
}

const VoterSet& Greeter::last_known_voters() const {
  return raft_.voters().size() > 0 ? raft_.voters() : member_.store().cluster().voters;
}

}  // namespace reprise
