// The real broker, and code of your own, in a seeded simulator. It needs no test framework.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <iosfwd>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <reprise/client.hpp>

namespace reprise::testkit::inline v1 {

using Milliseconds = std::chrono::milliseconds;

// A producer that writes for the whole duration. Each record has a number, which is its key, its
// header "id", and the start of its value.
struct Feed {
  std::string topic;
  double rate = 50;  // Records a second.
  Properties config{};
};

// A [[fault]] of a scenario; docs/faults.md has them all.
struct Fault {
  std::string what;      // "crash", "isolate", "drop-response", ...
  std::string target{};  // "app", "app:1", "broker:2", "leader:orders-0", "controller", ...
  Milliseconds at{};
  std::optional<Milliseconds> lasts{};  // Left out, until the run heals.
  Properties options{};  // Its other keys: {"api", "Produce"}, {"on.event", "ready"}.
};

// All that decides a run. The same Plan and the same code give the same history.
struct Plan {
  std::uint64_t seed = 1;
  int brokers = 3;
  Properties config{};  // Of the brokers.
  std::vector<NewTopic> topics{};
  std::vector<Feed> feeds{};

  int apps = 1;  // How many instances of your program run, each on a machine of its own.
  // Its consumer group. After healing, the run goes on until that has committed all of the topics
  // that are fed, or with no feed, of the first topic. To take longer than `settle` is a stall.
  std::string group{};
  Milliseconds settle = std::chrono::minutes{3};

  Milliseconds duration = std::chrono::seconds{10};  // Of the feeds and the faults.
  std::vector<Fault> faults{};
};

// The faults that are worth trying, with no times yet: those that suit the Plan, and
// that its cluster promises to survive. With `kinds`, only those, such as {"crash", "pause"}.
std::vector<Fault> possible_faults(const Plan& plan, const std::vector<std::string>& kinds = {});

// For each setting, the values to try. Leaving it out is tried as well.
using Choices = std::map<std::string, std::vector<std::string>>;

// Brokers' settings that change their timing and their files, and none of their promises.
Choices harmless_broker_settings();

// These print C++, to paste into a test.
std::ostream& operator<<(std::ostream& out, const Fault& fault);
std::ostream& operator<<(std::ostream& out, const Plan& plan);

// The files of one machine, in one folder. They survive a crash. A power loss may undo, tear or
// garble whatever was done since the last sync().
class Files {
 public:
  virtual ~Files() = default;

  // Nothing if there is no such file.
  virtual Expected<std::optional<std::string>> read(const std::string& name) = 0;
  // In place of what it held, which takes more than one step.
  virtual Expected<> write(const std::string& name, const std::string& content) = 0;
  virtual Expected<> append(const std::string& name, const std::string& content) = 0;
  // Atomic.
  virtual Expected<> rename(const std::string& from, const std::string& to) = 0;
  virtual Expected<> remove(const std::string& name) = 0;
  // All files, and their names.
  virtual Expected<> sync() = 0;
};

// One life of one instance of your program.
class App {
 public:
  virtual ~App() = default;

  virtual const Context& context() const = 0;
  virtual Files& files() = 0;
  virtual int index() const = 0;  // From 0.
  // False once it is asked to stop, as by SIGTERM. It then has ten seconds.
  virtual bool is_running() const = 0;
  // From the seed, below `bound`.
  virtual std::uint64_t random_below(std::uint64_t bound) = 0;
  // Adds a sentence to the run's story.
  virtual void note(const std::string& sentence) = 0;
};

// It runs on a stack of 256 KB, and time passes only while it waits: in a client, a Context or
// Files. A crash leaves that wait by an exception that is no std::exception, so a catch (...) must
// throw it on. After a crash, or a std::exception of its own, it is started again.
using Program = std::function<void(App&)>;

// A run that is over. The checks return why they fail, with the story and how to replay it.
class Outcome {
 public:
  struct Parts;

  // Of one of the Plan's topics: all that read_committed shows, each partition after the other.
  std::vector<ConsumerRecord> records(const std::string& topic) const;
  std::int64_t faults() const;  // That fired.
  std::uint64_t trace_hash() const;
  std::string story() const;
  // One page that draws it all.
  std::string html_report() const;

  // What the simulator's own checkers have found, such as a stall or a lost write.
  std::optional<std::string> check() const;
  // The same, and then a [[check]]: `kind` is "exactly-once", "at-least-once", "at-most-once" or
  // "ordered", and `by` is "key", "value" or "header:NAME".
  std::optional<std::string> check(const std::string& kind, const std::string& from,
                                   const std::string& to, const std::string& by = "key") const;

 private:
  friend class Cluster;
  explicit Outcome(std::shared_ptr<const Parts> parts) : parts_(std::move(parts)) {}

  std::shared_ptr<const Parts> parts_;
};

std::ostream& operator<<(std::ostream& out, const Outcome& outcome);

// Wrong settings and faults are std::invalid_argument. A world that cannot go on, as after a failed
// invariant, is std::runtime_error. Whatever else a Program throws is passed on.
class Cluster {
 public:
  // Returns when the cluster has formed, and has its topics.
  explicit Cluster(const Plan& plan = {}, Program program = {});
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;
  ~Cluster();

  // For clients in the test's own body. Their waits advance the world.
  const Context& context() const;
  void run_for(Milliseconds duration);
  // Its `at` counts from now.
  void inflict(const Fault& fault);
  // Ends all faults, and drops those that were still to come.
  void heal();
  // Plays what is left of the duration, heals, lets the app catch up, and reads everything back.
  Outcome finish();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

inline Outcome run(const Plan& plan, Program program = {}) {
  return Cluster{plan, std::move(program)}.finish();
}

}  // namespace reprise::testkit::inline v1
