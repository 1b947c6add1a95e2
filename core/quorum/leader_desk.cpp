#include "core/quorum/leader_desk.hpp"

#include "core/env/wait.hpp"

namespace reprise {
namespace {

constexpr std::uint64_t metadata_fetch_bytes = 1024 * 1024;
constexpr std::uint64_t tiny_snapshot_piece = 100;

}  // namespace

LeaderDesk::LeaderDesk(QuorumMember& member)
    : member_(member), env_(member.env()), raft_(member.raft()) {
  const auto handler = [this](const auto& request) { return answer(request); };
  member_.peers().serve<FetchMetadata>(handler);
  member_.peers().serve<FetchSnapshotPiece>(handler);
  member_.peers().serve<AskAboutQuorum>(handler);
  member_.peers().serve<ChangeVoters>(handler);
}

Result<FetchedMetadata> LeaderDesk::answer(const FetchMetadata& request) {
  const LeaderEpoch epoch = request.from.epoch;
  FetchedMetadata fetched{.likeness = take_in(request)};
  if (fetched.likeness == Likeness::prefix) wait_for_news(request);

  const std::shared_ptr<MetadataLog> log = member_.store().metadata();
  if (fetched.likeness == Likeness::diverged && !is_of_other_founding(request)) {
    fetched.shared = log->end_of(request.tip.epoch);
  }
  Result<std::vector<Batch>> batches = std::vector<Batch>{};
  if (fetched.likeness == Likeness::prefix && !request.only_listens &&
      member_.leadership_in(epoch) != nullptr) {
    const bool is_tiny = env_.probes.takes("tiny metadata fetch");
    batches = log->read(request.tip.end, servable_end(), is_tiny ? 1 : metadata_fetch_bytes);
    member_.settle();
  }

  const Leadership* leadership = member_.leadership_in(epoch);
  if (leadership == nullptr) {
    return FetchedMetadata{.reign = raft_.reign(member_.now()), .successor = raft_.successor()};
  }
  if (!batches) return batches.error();
  for (const Batch& batch : *batches) fetched.batches.push_back(batch.encode());
  fetched.reign = raft_.reign(member_.now());
  fetched.committed = leadership->committed();
  fetched.is_established = leadership->is_established();
  return fetched;
}

Likeness LeaderDesk::take_in(const FetchMetadata& request) {
  const Fetcher& from = request.from;
  raft_.on_news({.epoch = from.epoch}, member_.now());
  member_.settle();
  Leadership* leadership = member_.leadership_in(from.epoch);
  if (leadership == nullptr || request.only_listens) return Likeness::prefix;

  member_.note_address(from.who);
  const Likeness likeness = is_of_other_founding(request)
                                ? Likeness::diverged
                                : member_.metadata().likeness_of(request.tip);
  if (likeness == Likeness::prefix) {
    leadership->on_fetch(from, request.tip.end, request.synced, member_.now());
  } else {
    leadership->on_contact(from, member_.now());
  }
  std::optional<VoterSet> amended = leadership->amendment_for(from, member_.now());
  member_.settle();
  if (amended && may_change_voters()) {
    env_.probes.reached("the quorum's leader amends a seat");
    change_voters(std::move(*amended));
  }
  fetched_.notify();
  return likeness;
}

// One that does not hear the leader is answered at once, so that it does.
void LeaderDesk::wait_for_news(const FetchMetadata& request) {
  if (!request.from.hears_leader) return;
  const std::chrono::milliseconds max_wait{request.max_wait_ms};
  wait_until(env_, member_.changed(), env_.clock.after(max_wait), [&] {
    const Leadership* leadership = member_.leadership_in(request.from.epoch);
    if (leadership == nullptr) return true;
    if (request.only_listens) return false;
    return servable_end() > request.tip.end || leadership->committed() > request.committed;
  });
}

// Followers get records that the leader has not synced, but not a change of voters. If the leader
// lost that, the voter it removes would be left with the longest log, and unable to stand.
Offset LeaderDesk::servable_end() const {
  const MetadataLog& log = member_.metadata();
  const Offset change_end = log.memberships().latest_end();
  const bool is_change = change_end - 1 > raft_.leadership()->start();
  return is_change && member_.synced() < change_end ? change_end - 1 : log.end();
}

bool LeaderDesk::is_of_other_founding(const FetchMetadata& request) const {
  return request.cluster_id.known() &&
         request.cluster_id != member_.metadata().memberships().latest().cluster_id;
}

Result<SnapshotPiece> LeaderDesk::answer(const FetchSnapshotPiece& request) {
  Leadership* leadership = member_.leadership_in(request.from.epoch);
  if (leadership == nullptr) return not_leading();
  leadership->on_contact(request.from, member_.now());

  const Bytes& whole = member_.metadata().sealed_snapshot();
  const Bytes rest = whole.from(std::min<std::uint64_t>(request.position, whole.size()));
  const bool is_tiny = env_.probes.takes("tiny piece of a snapshot");
  const std::uint64_t most = is_tiny ? tiny_snapshot_piece : metadata_fetch_bytes;
  return SnapshotPiece{member_.metadata().snapshot_end(), whole.size(),
                       rest.slice(0, std::min<std::uint64_t>(rest.size(), most))};
}

Error LeaderDesk::not_leading() const {
  return fail(ErrorCode::not_controller, "node {} does not lead the quorum", raft_.self().node);
}

}  // namespace reprise
