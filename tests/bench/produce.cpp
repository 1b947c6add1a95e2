// A run of writing: its producers, and the consumers that tail them.
#include <deque>
#include <future>
#include <thread>

#include "tests/bench/consumer.hpp"
#include "tests/bench/producer.hpp"

namespace reprise::bench {
namespace {

using Threads = std::vector<std::future<Latencies>>;

Latencies gather(Threads threads) {
  Latencies all;
  for (auto& thread : threads) {
    const Latencies latencies = thread.get();
    all.insert(all.end(), latencies.begin(), latencies.end());
  }
  return all;
}

class Writing {
 public:
  explicit Writing(const Load& load) : load_(load) {
    for (int number = 0; number < load.producers; ++number) producers_.emplace_back(load, number);
    for (int number = 0; number < load.tailers; ++number) tailers_.emplace_back(load).start();
    stored_before_ = producers_.front().client().stored_records();
  }

  // After one batch each, all are connected and have their producer ids.
  void connect() {
    gather(start_producers(1, std::nullopt));
    gather(start_tailers(1, std::nullopt));
  }

  Latencies run(std::int64_t batches_each) {
    std::optional<Schedule> schedule;
    if (load_.batches_per_second > 0) schedule = {Clock::now(), load_.batches_per_second};
    Threads tailing = start_tailers(batches_each, schedule);
    Latencies until_acknowledged = gather(start_producers(batches_each, schedule));
    Latencies until_read = gather(std::move(tailing));
    return until_read.empty() ? until_acknowledged : until_read;
  }

  // The markers of a transaction follow its commit.
  void check_counts() const {
    std::int64_t expected = stored_before_;
    for (const Producer& producer : producers_) expected += producer.offsets_taken();
    const Client& witness = producers_.front().client();
    const auto deadline = Clock::now() + std::chrono::milliseconds{patience_ms};
    while (witness.stored_records() < expected && Clock::now() < deadline) {
      std::this_thread::sleep_for(std::chrono::milliseconds{10});
    }
    expect_count("records stored", witness.stored_records(), expected);
  }

 private:
  Threads start_producers(std::int64_t batches_each, std::optional<Schedule> schedule) {
    Threads threads;
    for (Producer& producer : producers_) {
      threads.push_back(std::async(std::launch::async, [=, &producer] {
        return schedule ? producer.send_on(*schedule, batches_each) : producer.send(batches_each);
      }));
    }
    return threads;
  }

  Threads start_tailers(std::int64_t batches_each, std::optional<Schedule> schedule) {
    const std::int64_t records = batches_each * load_.producers * load_.records_per_batch;
    const auto tail = [this, records, schedule](Consumer* tailer) {
      Latencies latencies;
      tailer->read(records, [&](int partition, std::int64_t nth) {
        if (schedule) latencies.push_back(schedule->wait_of(load_, partition, nth));
      });
      return latencies;
    };
    Threads threads;
    for (Consumer& one : tailers_) threads.push_back(std::async(std::launch::async, tail, &one));
    return threads;
  }

  const Load& load_;
  std::deque<Producer> producers_;
  std::deque<Consumer> tailers_;
  std::int64_t stored_before_ = 0;
};

}  // namespace

Latencies produce(const Load& load, const Timed& timed) {
  const std::int64_t records_per_turn = std::int64_t{load.producers} * load.records_per_batch;
  expect_count("records left over from whole batches", load.records % records_per_turn, 0);
  if (load.batches_per_second > 0) expect_count("producers at a fixed rate", load.producers, 1);

  Writing writing{load};
  writing.connect();
  Latencies latencies;
  timed([&] { latencies = writing.run(load.records / records_per_turn); });
  writing.check_counts();
  return latencies;
}

}  // namespace reprise::bench
