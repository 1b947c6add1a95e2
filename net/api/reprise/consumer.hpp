#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <reprise/context.hpp>
#include <reprise/expected.hpp>
#include <reprise/records.hpp>

namespace reprise::inline v1 {

// Each may be left out. They run in the thread that calls poll(), unsubscribe() or close(), and may
// call the consumer, but for those three.
struct RebalanceListener {
  using Callback = std::function<void(const std::vector<Partition>&)>;

  Callback assigned{};
  // Nobody else gets these until it returns. It is the last chance to commit.
  Callback revoked{};
  // Others may have these already. Abort a transaction that holds their records.
  Callback lost{};
};

// For one thread at a time. Heartbeats go out in the background, so a member keeps its place as
// long as it polls within max.poll.interval.ms.
class Consumer {
 public:
  // Throws ClientException if a setting is unknown or wrong. Connects only when it has to.
  explicit Consumer(const Context& context, const Properties& properties = {});
  Consumer(Consumer&& other) noexcept;
  Consumer& operator=(Consumer&& other) noexcept;
  // Closes it, but calls no listener. While an exception is on its way it just goes, as in a crash,
  // so that nothing is committed that may not have been processed.
  ~Consumer();

  // Both need a group.id. The pattern is in RE2's syntax, and must match a topic's whole name.
  Expected<> subscribe(const std::vector<std::string>& topics, RebalanceListener listener = {});
  Expected<> subscribe_to_pattern(const std::string& pattern, RebalanceListener listener = {});
  // In place of a subscription.
  void assign(const std::vector<Partition>& partitions);
  std::vector<Partition> assignment() const;
  // Commits if that is automatic, gives up the partitions, and leaves the group.
  void unsubscribe();
  // The same, for good.
  void close();

  // Gives no records if the time runs out. It retries whatever may pass. What remains is a corrupt
  // batch, a position that auto.offset.reset=none forbids it to mend, or a refusal by the group.
  // After FENCED_INSTANCE_ID it is of no more use; after any other, poll on.
  Expected<std::vector<ConsumerRecord>> poll(std::chrono::milliseconds timeout);

  // These fail for a partition that is not assigned.
  Expected<> seek(const Partition& partition, std::int64_t offset);
  Expected<> seek_to_beginning(const Partition& partition);
  Expected<> seek_to_end(const Partition& partition);
  // To the first record at or after so many milliseconds since 1970, or else to the end.
  Expected<> seek_to_time(const Partition& partition, std::int64_t timestamp);
  // A pause ends with the partition's assignment.
  Expected<> pause(const std::vector<Partition>& partitions);
  Expected<> resume(const std::vector<Partition>& partitions);
  std::vector<Partition> paused() const;

  // Every partition goes back to the group's offset, as it must after an aborted transaction.
  void rewind();
  // Where poll() goes on. Nothing until a seek or a poll has settled that.
  std::optional<std::int64_t> position(const Partition& partition) const;
  Offsets positions() const;

  // These retry for up to default.api.timeout.ms. The first commits positions().
  Expected<> commit();
  Expected<> commit(const Offsets& offsets);
  // Partitions with no offset are left out.
  Expected<Offsets> committed(const std::vector<Partition>& partitions);

  // For Producer::send_offsets().
  GroupIdentity group_identity() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace reprise::inline v1
