#include "core/replica/replica_fetcher.hpp"

#include <algorithm>
#include <utility>

#include "core/env/wait.hpp"
#include "core/replica/headroom.hpp"

namespace reprise {

ReplicaFetcher::ReplicaFetcher(const Env& env, Fetching& shared, PeerLink link)
    : env_(env), shared_(shared), link_(std::move(link)), tasks_(env) {
  tasks_.spawn([this] { keep_fetching(); });
  tasks_.spawn([this] { keep_reporting(); });
}

void ReplicaFetcher::follow(const std::shared_ptr<Replica>& replica) {
  followed_[replica->id()] = {replica};
  moved_.insert(replica->id());
  partition_added_.notify();
  must_hurry_ = is_polling_;
  report_due_.notify();
}

void ReplicaFetcher::drop(const PartitionId& partition) {
  followed_.erase(partition);
  moved_.insert(partition);
}

void ReplicaFetcher::on_change(const PartitionId& partition) {
  const auto followed = followed_.find(partition);
  if (followed == followed_.end() || moved_.contains(partition)) return;
  const Offset compacted = followed->second.replica->log()->saved_marks().compacted_below;
  if (compacted != followed->second.reported_compacted) compacted_.insert(partition);
  const std::optional<Holding> holding = followed->second.replica->agreed_holding();
  if (!holding || holding == followed->second.reported) return;
  progressed_.insert(partition);
  report_due_.notify();
}

void ReplicaFetcher::keep_fetching() {
  for (bool was_failing = false;;) {
    wait(env_, partition_added_, [&] { return !followed_.empty(); });
    const Result<void> fetched = fetch();
    if (!fetched && !was_failing) {
      env_.log.info("cannot fetch from broker {}: {}", link_.peer().node, fetched.error().message);
    }
    was_failing = !fetched;
    if (!fetched) serial_ = 0;
    if (!fetched || std::exchange(got_bad_batch_, false)) {
      sleep_until(env_, env_.clock.after(shared_.settings.backoff));
    }
  }
}

Result<void> ReplicaFetcher::fetch() {
  const ReplicaFetch request = next_request();
  const FetchSettings& settings = shared_.settings;
  const Instant began = env_.clock.now();
  is_polling_ = true;
  const auto response = link_.call(request, env_.clock.after(settings.max_wait + settings.timeout));
  is_polling_ = must_hurry_ = false;
  fit_size(response.code(), env_.clock.now() - began);
  if (!response) return response.error();

  for (const PartitionNews& news : response->news) take(news);
  wait_until_written(response->news);
  return {};
}

// A response that a narrow link cannot carry in time would be asked for again, for ever.
void ReplicaFetcher::fit_size(ErrorCode outcome, Duration took) {
  const FetchSettings& settings = shared_.settings;
  if (outcome == ErrorCode::none && took < settings.timeout / 4) {
    max_bytes_ = std::min(2 * max_bytes_, settings.max_bytes);
  } else if (outcome != ErrorCode::none && took >= settings.timeout / 2) {
    constexpr std::int64_t least = 1024;
    max_bytes_ = std::min(max_bytes_, std::max(max_bytes_ / 16, least));
  }
}

ReplicaFetch ReplicaFetcher::next_request() {
  const FetchSettings& settings = shared_.settings;
  ReplicaFetch request{.follower = shared_.self,
                       .serial = ++shared_.last_serial,
                       .previous = serial_,
                       .max_wait_ms = static_cast<std::int32_t>(settings.max_wait.count()),
                       .max_bytes = std::min(max_bytes_, shared_.headroom.largest_copy()),
                       .max_partition_bytes = settings.max_partition_bytes,
                       .max_throttled_bytes = shared_.throttle.allowance(env_.clock.now()),
                       .is_nearly_full = !shared_.headroom.admits_copies()};
  if (std::exchange(serial_, request.serial) == 0) {
    moved_.clear();
    for (const auto& [partition, followed] : followed_) moved_.insert(partition);
  }

  moved_.merge(std::exchange(compacted_, {}));
  for (const PartitionId& partition : std::exchange(moved_, {})) {
    const auto found = followed_.find(partition);
    if (found == followed_.end()) {
      request.dropped.push_back(partition);
      continue;
    }
    Followed& followed = found->second;
    Position position = followed.replica->position();
    position.got_bad_batch = followed.got_bad_batch;
    followed.reported = position.holding;
    followed.reported_compacted = position.compacted_below;
    request.positions.push_back(position);
  }
  return request;
}

void ReplicaFetcher::take(const PartitionNews& news) {
  const auto found = followed_.find(news.partition);
  if (found == followed_.end()) return;
  const std::shared_ptr<Replica> replica = found->second.replica;
  if (news.extends_log() || news.is_to_damaged) {
    moved_.insert(news.partition);
    found->second.got_bad_batch = false;
  }
  if (news.is_throttled) shared_.throttle.charge(size_of(news.records));
  shared_.headroom.charge(size_of(news.records));
  shared_.copied_bytes += static_cast<std::int64_t>(size_of(news.records));

  const Result<void> taken = replica->take(news);
  if (taken) return;
  env_.probes.reached("a follower gets a bad batch");
  env_.log.warning("{}: broker {} sent a bad batch for offset {}: {}",
                   to_string(replica->log()->identity().name), link_.peer().node,
                   replica->log()->end(), taken.error().message);
  got_bad_batch_ = true;
  if (followed_.contains(news.partition)) followed_.at(news.partition).got_bad_batch = true;
}

// Or a slow disk would have us hold all that the leader can send.
void ReplicaFetcher::wait_until_written(const std::vector<PartitionNews>& news) {
  for (const PartitionNews& item : news) {
    const auto found = followed_.find(item.partition);
    if (found == followed_.end()) continue;
    const std::shared_ptr<Replica> replica = found->second.replica;
    const Log& log = *replica->log();
    const Offset end = log.end();
    wait(env_, replica->changed(),
         [&] { return log.written() >= std::min(end, log.end()) || !replica->source().known(); });
  }
}

void ReplicaFetcher::keep_reporting() {
  for (;;) {
    wait(env_, report_due_, [&] { return !progressed_.empty() || must_hurry_; });
    const ReplicaProgress report = next_report();
    if (report.holdings.empty() && report.hurry == 0) continue;
    if (link_.call(report, env_.clock.after(shared_.settings.timeout))) continue;

    for (const Holding& holding : report.holdings) progressed_.insert(holding.partition);
    sleep_until(env_, env_.clock.after(shared_.settings.backoff));
  }
}

ReplicaProgress ReplicaFetcher::next_report() {
  ReplicaProgress report{.follower = shared_.self};
  if (std::exchange(must_hurry_, false)) report.hurry = serial_;
  for (const PartitionId& partition : std::exchange(progressed_, {})) {
    const auto found = followed_.find(partition);
    if (found == followed_.end()) continue;
    if (const std::optional<Holding> holding = found->second.replica->agreed_holding()) {
      found->second.reported = *holding;
      report.holdings.push_back(*holding);
    }
  }
  return report;
}

}  // namespace reprise
