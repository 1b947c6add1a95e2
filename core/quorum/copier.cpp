#include "core/quorum/copier.hpp"

#include "core/env/wait.hpp"

namespace reprise {
namespace {

// Whatever answers at the leader's address, it is not the process that was elected.
bool proves_leader_gone(ErrorCode code) {
  return code == ErrorCode::broker_not_available || code == ErrorCode::inconsistent_cluster_id ||
         code == ErrorCode::unsupported_version;
}

}  // namespace

Copier::Copier(QuorumMember& member)
    : member_(member), env_(member.env()), raft_(member.raft()), tasks_(env_) {
  tasks_.spawn([this] { run(); });
}

// A fetch from a silent leader is abandoned as soon as there is another.
void Copier::run() {
  for (;;) {
    wait(env_, member_.changed(), [&] { return raft_.presumed_leader().node.known(); });
    const Source source{raft_.epoch(), member_.peers().link_to(raft_.presumed_leader())};
    Scope copying{env_};
    copying.spawn([&] { copy_from(source); });
    wait(env_, member_.changed(), [&] { return !is_current(source); });
    wait(env_, written_, [&] { return !is_writing_; });
  }
}

void Copier::copy_from(Source source) {
  // The first retry comes at once: after a reset, a refusal tells that the leader is dead.
  Duration pause{};
  for (;;) {
    wait(env_, member_.changed(), [&] { return is_current(source); });
    const Result<void> fetched = fetch(source);
    if (fetched) {
      pause = {};
      continue;
    }
    env_.log.debug("cannot fetch metadata: {}", fetched.error().message);
    if (is_current(source) && proves_leader_gone(fetched.code())) {
      env_.probes.reached("the quorum's leader refuses a connection");
      raft_.on_leader_gone({}, member_.now());
      member_.settle();
    }
    sleep_for(env_, pause);
    const QuorumTiming& timing = member_.timing();
    pause = std::clamp(2 * pause, timing.stagger() / 4, timing.longest_pause());
  }
}

bool Copier::is_current(const Source& source) const {
  return raft_.epoch() == source.epoch && raft_.presumed_leader() == source.link.peer();
}

bool Copier::can_take(const Source& source, const MetadataLog& log) const {
  return is_current(source) && &log == &member_.metadata() && !member_.is_out_of_order();
}

Fetcher Copier::introduction(const Source& source) const {
  return {.who = raft_.self(),
          .folder_id = member_.folder_id(),
          .epoch = source.epoch,
          .is_controller = member_.settings().is_controller,
          .would_lead = raft_.would_lead(),
          .hears_leader = raft_.hears_leader(member_.now())};
}

Result<void> Copier::fetch(Source& source) {
  const std::shared_ptr<MetadataLog> log = member_.store().metadata();
  const FetchMetadata request = next_request(source);
  const std::chrono::milliseconds held{request.max_wait_ms};
  const Instant deadline = env_.clock.after(held + member_.settings().request_timeout);
  const FetchedMetadata fetched = TRY(source.link.call(request, deadline));

  raft_.on_news(fetched.reign, member_.now());
  if (is_current(source) && fetched.reign.leader.node == source.link.peer().node) {
    raft_.on_leader_heard(member_.now());
  } else if (is_current(source)) {
    raft_.on_leader_gone(fetched.successor, member_.now());
  }
  member_.settle();
  if (request.only_listens || !can_take(source, *log)) return {};

  if (fetched.likeness == Likeness::prefix) return append(source, fetched);
  if (fetched.likeness == Likeness::needs_snapshot) return fetch_snapshot(source, *log);
  cut_back(*log, fetched.shared);
  return {};
}

FetchMetadata Copier::next_request(const Source& source) const {
  const MetadataLog& log = member_.metadata();
  const bool only_listens = member_.is_out_of_order();
  // Nobody's majority depends on an observer, so it may be quieter.
  Duration max_wait = member_.timing().poll();
  if (!member_.settings().is_controller) {
    max_wait *= 2;
  } else if (!only_listens && member_.synced() < log.end()) {
    max_wait = {};  // The leader should hear of the sync as soon as it is done.
  }
  return {.from = introduction(source),
          .only_listens = only_listens,
          .cluster_id = log.memberships().latest().cluster_id,
          .tip = log.tip(),
          .synced = member_.synced(),
          .committed = source.committed,
          .max_wait_ms = in_milliseconds(max_wait)};
}

Result<void> Copier::append(Source& source, const FetchedMetadata& fetched) {
  Result<void> appended;
  for (const Bytes& batch : fetched.batches) {
    if (appended) appended = member_.metadata().append_fetched(source.epoch, batch);
  }
  source.committed = fetched.committed;
  member_.on_leader_committed(fetched.committed, fetched.is_established);
  member_.settle();
  TRY(appended);

  // A voter with a slow disk still fetches once in every poll, to show that it is there.
  if (member_.settings().is_controller) {
    wait_until(env_, member_.changed(), member_.now() + member_.timing().poll(), [&] {
      return member_.synced() >= member_.metadata().end() || member_.is_out_of_order();
    });
  }
  return {};
}

void Copier::cut_back(MetadataLog& log, const LogTip& shared) {
  const Offset cut = std::min(shared.end, log.end_of(shared.epoch).end);
  if (cut < member_.readable()) {
    member_.disown_history();
    return;
  }
  env_.probes.reached("a metadata log is cut");
  env_.log.info("cutting the metadata log from offset {} back to {}", log.end(), cut);
  is_writing_ = true;
  const Result<void> outcome = log.truncate(cut);
  is_writing_ = false;
  written_.notify();
  member_.check(log, outcome);
}

Result<void> Copier::fetch_snapshot(const Source& source, MetadataLog& log) {
  std::vector<Bytes> pieces;
  SnapshotPiece last;
  std::uint64_t position = 0;
  do {
    const Instant deadline = env_.clock.after(member_.settings().request_timeout);
    const FetchSnapshotPiece request{introduction(source), position};
    SnapshotPiece piece = TRY(source.link.call(request, deadline));
    if (!can_take(source, log)) return {};
    raft_.on_leader_heard(member_.now());
    member_.settle();
    if (piece.bytes.empty() || (position > 0 && piece.end != last.end)) {
      return Error{ErrorCode::snapshot_not_found, "the leader has made a later snapshot"};
    }
    position += piece.bytes.size();
    pieces.push_back(piece.bytes);
    last = std::move(piece);
  } while (position < last.whole_size);

  const Bytes sealed = join(pieces);
  TRY(open_seal(MetadataSnapshot::format, sealed));
  if (!can_take(source, log)) return {};
  // Had the leader all that is committed here, this log would have needed no such snapshot.
  if (last.end <= member_.readable()) {
    member_.disown_history();
    return {};
  }
  env_.probes.reached("a metadata snapshot is fetched");
  env_.log.info("taking the leader's snapshot of the metadata, up to offset {}", last.end);
  is_writing_ = true;
  const Result<void> outcome = log.install(sealed);
  is_writing_ = false;
  written_.notify();
  if (outcome && &log == &member_.metadata()) member_.on_leader_committed(log.end(), false);
  member_.check(log, outcome);
  return {};
}

}  // namespace reprise
