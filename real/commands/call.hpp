// What the commands that call a cluster have in common.
#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "core/env/wait.hpp"
#include "net/admin/cluster.hpp"
#include "real/commands/command.hpp"
#include "real/commands/output.hpp"
#include "real/runtime/runtime.hpp"

namespace reprise::cli {

// One run of such a command. It belongs to the command's task.
class Call {
 public:
  static constexpr std::chrono::seconds patience{15};
  static constexpr std::chrono::milliseconds pause{100};

  Call(const Arguments& given, real::Runtime& its_runtime, SettingValues its_settings,
       const client::ClientSettings& for_admin);

  // Calls one of net/admin's functions, again and again while its error may pass.
  template <class Function, class... Args>
  auto ask(Function function, const Args&... args) {
    using Outcome = decltype(function(cluster, args...));
    if (const Result<void> reached = reach(); !reached) return Outcome{reached.error()};
    const Instant deadline = env.clock.after(patience);
    while (true) {
      Outcome outcome = function(cluster, args...);
      if (!admin::may_pass(outcome.code()) || env.clock.now() >= deadline) return outcome;
      sleep_for(env, pause);
    }
  }

  // The same for one request to any broker. It fails if any part of the response does.
  template <class Request>
  Result<typename Request::Response> request(const Request& message) {
    return ask([&](admin::Cluster& any) -> Result<typename Request::Response> {
      auto response = TRY(any.ask_any(message));
      TRY(client::check_all(response));
      if constexpr (requires { response.outcomes; }) {
        for (const auto& outcome : response.outcomes) TRY(client::check_answer(outcome));
      }
      return response;
    });
  }

  // A mistaken address or login is not worth waiting for.
  Result<void> reach();

  const Arguments& arguments;
  const Output output;
  real::Runtime& runtime;
  const Env& env;
  const SettingValues settings;  // From the file and the flags, for this kind of client.
  admin::Cluster cluster;

 private:
  bool is_reached_ = false;
};

enum class ClientKind { admin, producer, consumer };

// Completes a command with the options that all of them take, and with its action.
Command calling_cluster(Command command, Result<void> (*action)(Call&),
                        ClientKind kind = ClientKind::admin);

}  // namespace reprise::cli
