#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string_view>
#include <vector>

#include "core/env/scope.hpp"
#include "core/ledger/ledger.hpp"
#include "core/metadata/image.hpp"

namespace reprise {

// What coordinators need of their broker.
struct CoordinatorHost {
  const Env& env;
  Peers& peers;
  const Image& image;
  // Null if the partition has no log here.
  std::function<std::shared_ptr<Replica>(const PartitionId&)> replica;
  // May wait.
  std::function<Result<ProducerId>()> new_producer_id;
  std::chrono::milliseconds commit_timeout{};
};

// The state that one Ledger holds. It is built afresh in each epoch.
class Shard {
 public:
  virtual ~Shard() = default;

  // What earlier epochs wrote, in order. An error keeps the shard from serving.
  virtual Result<void> replay(const BatchHeader& header, const Record& record) = 0;
  // Both during the replay and after it, in the order of the log.
  virtual void on_marker(const Marker& /*marker*/, Offset /*offset*/) {}

  // All is replayed and committed. Requests come from now on.
  virtual void on_loaded() = 0;
  // The shard's own task, for its timers. It is cancelled when the epoch ends.
  virtual void run() = 0;
  // Topics may have come, gone or grown since on_loaded() or the last call. It must not wait.
  virtual void on_topics_changed() {}
  // The ledger is no longer held: wake whoever waits for the shard. It must not wait.
  virtual void on_closed() {}
};

// The shards of one internal topic that this broker leads. They come and go with its leaderships.
// Whoever waits holds a shard by shared_ptr.
class Shards {
 public:
  using Make = std::function<std::shared_ptr<Shard>(std::shared_ptr<Ledger>)>;

  Shards(const CoordinatorHost& host, std::string_view topic, Make make);

  // The replicas have acted on new metadata. Never waits.
  void on_metadata(bool topics_changed);

  // Fails with not_coordinator or, after a short wait, with coordinator_load_in_progress.
  template <std::derived_from<Shard> Kind>
  Result<std::shared_ptr<Kind>> find(std::string_view key) {
    return std::static_pointer_cast<Kind>(TRY(find_shard(key)));
  }
  // Fails if any is still loading.
  Result<std::vector<std::shared_ptr<Shard>>> all();
  // Leaves those out.
  std::vector<std::shared_ptr<Shard>> serving() const;

 private:
  class Sitting;

  // Of a partition that the metadata says we lead.
  struct Tenure {
    std::shared_ptr<Shard> shard;
    std::shared_ptr<Ledger> ledger;
    bool is_loaded = false;

    bool is_serving() const { return is_loaded && ledger->is_held(); }
  };

  std::shared_ptr<Replica> led_replica(std::int32_t index) const;
  void hold(std::int32_t index);
  Result<std::shared_ptr<Shard>> shard_at(std::int32_t index) const;
  Result<std::shared_ptr<Shard>> find_shard(std::string_view key);
  Result<std::vector<std::shared_ptr<Shard>>> loaded_shards() const;

  const CoordinatorHost& host_;
  const Env& env_;
  const std::string_view topic_;
  const Make make_;
  std::map<std::int32_t, Tenure> tenures_;
  Signal changed_;
  Scope tasks_;
};

}  // namespace reprise
