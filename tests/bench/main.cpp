// The load of ./dev bench, which is this program's only caller.
//
//   bench_load produce|consume|steady broker=HOST:PORT topic=NAME partitions=N ...
//
// It prints "ready" and waits for a line of input before the part that counts, and prints "done"
// after it, so that the caller can read the broker's CPU time at both ends. Then it checks the
// counts, and prints its figures as JSON. A steady load runs while it waits, and the line of input
// says that the caller's fault has struck.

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

  int count(const std::string& key) const {
    const int value = std::stoi(text(key));
    if (value < 1) throw std::runtime_error(key + " must be at least 1");
    return value;
  }

 private:
  std::map<std::string, std::string> values_;
};

Load load_from(const Arguments& arguments) {
  return {
      .broker = arguments.text("broker"),
      .topic = arguments.text("topic"),
      .partitions = arguments.count("partitions"),
      .record_bytes = arguments.count("record_bytes"),
      .records = arguments.count("records"),
      .producers = arguments.count("producers"),
      .records_per_batch = arguments.count("records_per_batch"),
      .batches_in_flight = arguments.count("batches_in_flight"),
      .fetch_bytes = arguments.count("fetch_bytes"),
  };
}

double percentile_ms(const Latencies& sorted, std::size_t percent) {
  return std::chrono::duration<double, std::milli>(sorted[sorted.size() * percent / 100]).count();
}

void print_figures(std::chrono::duration<double> elapsed, Latencies latencies) {
  std::cout << R"({"seconds": )" << elapsed.count();
  if (!latencies.empty()) {
    std::ranges::sort(latencies);
    std::cout << R"(, "p50_ms": )" << percentile_ms(latencies, 50);
    std::cout << R"(, "p99_ms": )" << percentile_ms(latencies, 99);
  }
  std::cout << "}\n";
}

void wait_for_caller() {
  std::cout << "ready\n" << std::flush;
  std::cin.get();
}

void run(const std::string& action, const Load& load) {
  std::chrono::duration<double> elapsed{};
  const Timed timed = [&](const std::function<void()>& work) {
    wait_for_caller();
    const auto start = std::chrono::steady_clock::now();
    work();
    elapsed = std::chrono::steady_clock::now() - start;
    std::cout << "done\n" << std::flush;
  };

  Latencies latencies;
  if (action == "produce") {
    latencies = produce(load, timed);
  } else if (action == "consume") {
    consume(load, timed);
  } else if (action == "steady") {
    elapsed = longest_gap(load, wait_for_caller);
    std::cout << "done\n";
  } else {
    throw std::runtime_error("the action is produce, consume or steady, not '" + action + "'");
  }
  print_figures(elapsed, std::move(latencies));
}

}  // namespace
}  // namespace reprise::bench

int main(int argc, char** argv) {
  using namespace reprise::bench;
  try {
    const std::span words(argv, static_cast<std::size_t>(argc));
    if (words.size() < 2) throw std::runtime_error("usage: produce|consume|steady KEY=VALUE...");
    run(words[1], load_from(Arguments(words.subspan(2))));
    return 0;
  } catch (const std::exception& failure) {
    std::cerr << "bench_load: " << failure.what() << '\n';
    return 1;
  }
}
