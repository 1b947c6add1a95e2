// The load of ./dev bench, which is this program's only caller.
//
//   bench_load produce|consume|steady|floor-write|floor-send broker=HOST:PORT topic=NAME ...
//
// The keys are those of Load. A key with a dot in it is a setting for librdkafka.
//
// It prints "ready" and waits for a line of input before the part that counts, and prints "done"
// after it, so that the caller can read the broker's CPU time at both ends. Then it checks the
// counts, and prints each figure as a name and a number. A steady load runs while it waits, and the
// line of input says that the caller's fault has struck.

#include <algorithm>
#include <iostream>
#include <map>
#include <span>
#include <stdexcept>
#include <string>

#include "tests/bench/load.hpp"

namespace reprise::bench {
namespace {

class Arguments {
 public:
  explicit Arguments(std::span<char*> words) {
    for (const std::string word : words) {
      const auto equals = word.find('=');
      if (equals == std::string::npos) throw std::runtime_error("'" + word + "' is not KEY=VALUE");
      values_[word.substr(0, equals)] = word.substr(equals + 1);
    }
  }

  const std::string& text(const std::string& key) const {
    const auto found = values_.find(key);
    if (found == values_.end()) throw std::runtime_error(key + "=VALUE is missing");
    return found->second;
  }

  int count(const std::string& key, int least = 1) const {
    const int value = std::stoi(text(key));
    if (value < least) throw std::runtime_error(key + " must be at least " + std::to_string(least));
    return value;
  }

  std::map<std::string, std::string> with_dots() const {
    std::map<std::string, std::string> found = values_;
    std::erase_if(found, [](const auto& one) { return one.first.find('.') == std::string::npos; });
    return found;
  }

 private:
  std::map<std::string, std::string> values_;
};

Load load_from(const Arguments& arguments) {
  return {
      .broker = arguments.text("broker"),
      .topic = arguments.text("topic"),
      .client_settings = arguments.with_dots(),
      .partitions = arguments.count("partitions"),
      .record_bytes = arguments.count("record_bytes"),
      .records = arguments.count("records"),
      .producers = arguments.count("producers"),
      .records_per_batch = arguments.count("records_per_batch"),
      .batches_in_flight = arguments.count("batches_in_flight"),
      .batches_per_second = arguments.count("batches_per_second", 0),
      .batches_per_transaction = arguments.count("batches_per_transaction", 0),
      .tailers = arguments.count("tailers", 0),
      .fetch_bytes = arguments.count("fetch_bytes"),
  };
}

using Figures = std::map<std::string, double>;

void add_percentiles(Latencies latencies, Figures& figures) {
  std::ranges::sort(latencies);
  for (const std::size_t percent : {50, 99}) {
    const std::chrono::duration<double, std::milli> latency =
        latencies.at(latencies.size() * percent / 100);
    figures["p" + std::to_string(percent) + "_ms"] = latency.count();
  }
}

void wait_for_caller() {
  std::cout << "ready\n" << std::flush;
  std::cin.get();
}

Figures run(const std::string& action, const Load& load) {
  Figures figures;
  const Timed timed = [&](const std::function<void()>& work) {
    wait_for_caller();
    const auto start = Clock::now();
    work();
    figures["seconds"] = std::chrono::duration<double>{Clock::now() - start}.count();
    std::cout << "done\n" << std::flush;
  };

  if (action == "produce") {
    add_percentiles(produce(load, timed), figures);
  } else if (action == "consume") {
    consume(load, timed);
  } else if (action == "floor-write") {
    figures["cpu_seconds"] = write_at_the_floor(load, timed);
  } else if (action == "floor-send") {
    figures["cpu_seconds"] = send_at_the_floor(load, timed);
  } else if (action == "steady") {
    figures["seconds"] = longest_gap(load, wait_for_caller).count();
    std::cout << "done\n";
  } else {
    throw std::runtime_error("there is no action '" + action + "'");
  }
  return figures;
}

}  // namespace
}  // namespace reprise::bench

int main(int argc, char** argv) {
  using namespace reprise::bench;
  try {
    const std::span words(argv, static_cast<std::size_t>(argc));
    if (words.size() < 2) throw std::runtime_error("usage: ACTION KEY=VALUE...");
    for (const auto& [name, value] : run(words[1], load_from(Arguments(words.subspan(2))))) {
      std::cout << name << ' ' << value << '\n';
    }
    return 0;
  } catch (const std::exception& failure) {
    std::cerr << "bench_load: " << failure.what() << '\n';
    return 1;
  }
}
