#include "real/bridge/served_run.hpp"

#include <utility>

#include <fmt/format.h>

#include "core/env/wait.hpp"
#include "real/bridge/relay.hpp"
#include "real/bridge/sim_routes.hpp"
#include "real/console/files.hpp"
#include "real/runtime/runtime.hpp"

namespace reprise::bridge {
namespace {

struct Doors {
  std::vector<std::shared_ptr<Listener>> brokers;
  std::shared_ptr<Listener> http;

  std::vector<Address> addresses() const {
    std::vector<Address> all;
    all.reserve(brokers.size());
    for (const auto& door : brokers) all.push_back(door->address());
    return all;
  }

  Endpoints endpoints() const {
    std::vector<std::string> servers;
    for (const Address& address : addresses()) servers.push_back(to_string(address));
    return {fmt::to_string(fmt::join(servers, ",")), "http://" + to_string(http->address())};
  }
};

Result<Doors> open_doors(const Env& env, std::uint16_t first_port, std::int64_t brokers) {
  const auto listen = [&](std::int64_t index) {
    const auto port = static_cast<std::uint16_t>(first_port == 0 ? 0 : first_port + index);
    return await(env, env.network.listen({"127.0.0.1", port}));
  };
  Doors doors;
  for (std::int64_t index = 0; index < brokers; ++index) {
    doors.brokers.push_back(TRY(listen(index)));
  }
  doors.http = TRY(listen(brokers));
  return doors;
}

std::optional<Command> told_of(std::optional<Command> command, const Endpoints& endpoints) {
  if (!command) return command;
  command->variables.push_back("KAFKA_BOOTSTRAP_SERVERS=" + endpoints.bootstrap_servers);
  command->variables.push_back("REPRISE_SIM_URL=" + endpoints.http);
  return command;
}

class ServedRun {
 public:
  ServedRun(real::Runtime& runtime, Doors doors, const sim::Scenario& scenario, const sim::Run& run,
            const ServeOptions& options)
      : runtime_(runtime),
        doors_(std::move(doors)),
        scenario_(scenario),
        options_(options),
        app_(*plan_.app, told_of(options.command, doors_.endpoints())),
        stage_(plan_, {scenario.seed, run.safeguards, run.log},
               {std::bind_front(&OutsideApp::play, &app_), doors_.addresses()}) {
    world_.timeline().origin = runtime.env().clock.wall();
  }
  ServedRun(const ServedRun&) = delete;
  ServedRun& operator=(const ServedRun&) = delete;
  // NOLINTNEXTLINE(bugprone-exception-escape): if the event loop itself fails, nothing can go on.
  ~ServedRun() { shut_doors(); }

  sim::RunResult play() {
    stage_.attempt([&] {
      stage_.await_opening();
      let_clients_in();
      play_in_real_time();
    });
    shut_doors();
    stage_.attempt([&] {
      stage_.nemesis().heal();  // More may have been asked for since the load ended.
      if (!has_load_ended_) end_load();
      stage_.wind_up(checked_topics());
    });
    sim::RunResult result = sim::judge_trial(scenario_, scenario_.seed, stage_.close());
    judge_program(result.history, result.unmet);
    return result;
  }

 private:
  void let_clients_in() {
    pacer_.emplace(runtime_.loop(), world_, [this] { app_.follow(stage_.cluster()); });
    doorman_ = &runtime_.env().tasks.spawn([this] { keep_doors(runtime_.env()); });
    options_.on_ready(doors_.endpoints());
  }

  void keep_doors(const Env& env) {
    const auto note_call = [this] { first_call_ = first_call_.value_or(world_.now()); };
    Relay relay{env, *pacer_, app_, note_call};
    for (NodeId id{1}; const auto& door : doors_.brokers) {
      relay.serve(*door, stage_.cluster().shape().gate_address(id));
      id = id.next();
    }
    Scope others{env};
    if (!options_.command) others.spawn([this] { await_stop_signal(); });
    const http::Handler console =
        console::open(env, {.entrance = console::open_entrance(doors_.addresses()),
                            .files = console::embedded_files(),
                            .is_simulated = true});
    http::serve(env, *doors_.http, [&](const http::Request& request) {
      if (!request.path.starts_with("/api/v1/sim/")) return console(request);
      pacer_->catch_up();
      return answer_sim_route(env, request, stage_, scenario_);
    });
  }

  void await_stop_signal() {
    runtime_.wait_for_stop_signal();
    world_.after({}, [this] { is_told_to_stop_ = true; });
  }

  void shut_doors() {
    if (doorman_ != nullptr) std::exchange(doorman_, nullptr)->cancel();
    runtime_.loop().run_tasks();
    pacer_.reset();
    doors_ = {};
  }

  bool is_over() const { return is_told_to_stop_ || app_.has_ended(); }

  void play_in_real_time() {
    const auto is_over = [this] { return this->is_over(); };
    world_.run_until(is_over, plan_.duration - world_.now());
    const bool has_goal = plan_.app->group || plan_.app->restarts || !plan_.checks.empty();
    if (!is_over() && (!options_.command || !has_goal)) {
      stage_.stop_producers();
      while (!is_over()) world_.run_until(is_over, std::chrono::hours{1});
    }
    // Somebody else's program may still be at work, and its checks would miss what it has left.
    if (is_over() && (options_.command || !plan_.app->group || plan_.checks.empty())) return;
    end_load();
    stage_.see_apps_off([this] { return app_.has_ended(); });
    app_.follow(stage_.cluster());
  }

  void end_load() {
    has_load_ended_ = true;
    stage_.end_load();
  }

  std::vector<std::string> checked_topics() const {
    std::vector<std::string> names;
    for (const sim::TopicPlan& topic : plan_.topics) {
      if (sim::is_checked(plan_, topic.name)) names.push_back(topic.name);
    }
    return names;
  }

  void judge_program(const sim::History& history, std::vector<std::string>& unmet) const {
    // A cluster that was only there to be used owes no faults.
    if (!options_.command && plan_.checks.empty()) return unmet.clear();
    const auto complain = [&](std::string text) { unmet.insert(unmet.begin(), std::move(text)); };
    const auto came_too_soon = [&](const sim::Strike& one) { return one.until < *first_call_; };
    if (app_.last_status() != 0) {
      complain(fmt::format("the program exited with status {}", app_.last_status()));
    }
    if (!first_call_) {
      complain("the program never connected to KAFKA_BOOTSTRAP_SERVERS");
    } else if (!history.strikes.empty() && std::ranges::all_of(history.strikes, came_too_soon)) {
      complain("the faults were over before the program connected: put them later");
    }
  }

  real::Runtime& runtime_;
  Doors doors_;
  const sim::Scenario& scenario_;
  const sim::Plan& plan_ = scenario_.plan;
  const ServeOptions& options_;
  OutsideApp app_;
  sim::Stage stage_;
  sim::World& world_ = stage_.cluster().world();
  std::optional<Pacer> pacer_;
  Task* doorman_ = nullptr;
  std::optional<sim::Time> first_call_;
  bool is_told_to_stop_ = false;
  bool has_load_ended_ = false;
};

}  // namespace

Result<sim::RunResult> serve_run(const sim::Run& run, const ServeOptions& options) {
  const sim::Scenario scenario = sim::expand(run.scenario, run.scenario.seed);
  real::Runtime runtime{{.log_level = Level::warning, .catch_stop_signals = !options.command}};
  Result<Doors> doors = Doors{};
  runtime.run(
      [&](const Env& env) { doors = open_doors(env, options.port, scenario.plan.brokers); });
  return ServedRun{runtime, TRY(std::move(doors)), scenario, run, options}.play();
}

}  // namespace reprise::bridge
