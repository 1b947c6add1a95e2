#include "sim/kit/inside_app.hpp"

#include <fmt/core.h>

#include "core/env/wait.hpp"
#include "net/api/executor.hpp"
#include "sim/kit/simulated_files.hpp"

namespace reprise::testkit {
namespace {

// The program is a task already, so there is nothing to carry across.
class InPlace final : public Executor {
 public:
  explicit InPlace(const Env& env) : env_(env) {}

  void run(const Job& job) override {
    refuse_unless_may_wait();
    job(env_);
  }
  void post(Job job) override { job(env_); }
  void dispose(const std::function<void()>& destroy) noexcept override { destroy(); }

 private:
  const Env& env_;
};

class InsideApp final : public App {
 public:
  InsideApp(const Env& env, sim::Actor& self, int index, sim::Cluster& cluster)
      : env_(env),
        self_(self),
        index_(index),
        cluster_(cluster),
        context_(std::make_shared<InPlace>(env), client_defaults(cluster)),
        files_(simulated_files(env)) {}

  const Context& context() const override { return context_; }
  Files& files() override { return *files_; }
  int index() const override { return index_; }
  bool is_running() const override { return !self_.stop_asked(); }

  std::uint64_t random_below(std::uint64_t bound) override {
    return bound == 0 ? 0 : env_.random.below(bound);
  }
  void note(const std::string& sentence) override {
    cluster_.note(fmt::format("{}: {}", self_.name(), sentence), sim::Event::Role::routine);
  }

 private:
  const Env& env_;
  sim::Actor& self_;
  int index_;
  sim::Cluster& cluster_;
  Context context_;
  std::unique_ptr<Files> files_;
};

}  // namespace

Properties client_defaults(const sim::Cluster& cluster) {
  const SettingValues config = cluster.client_config();
  return {config.begin(), config.end()};
}

void play_program(const Env& env, sim::Actor& self, int index, sim::Cluster& cluster,
                  const Program& program, std::exception_ptr& stray) {
  constexpr std::chrono::milliseconds restart_delay{500};
  do {
    try {
      InsideApp app{env, self, index, cluster};
      return program(app);
    } catch (const Cancelled&) {
      throw;
    } catch (const std::exception& error) {
      cluster.note(fmt::format("{} dies of an exception: {}", self.name(), error.what()));
    } catch (...) {
      stray = std::current_exception();
      return;
    }
  } while (self.pause(env, restart_delay));
}

}  // namespace reprise::testkit
