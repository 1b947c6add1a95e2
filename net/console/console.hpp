// The web console: its files at /, and its JSON under /api/v1/.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "net/console/entrance.hpp"
#include "net/http/server.hpp"

namespace reprise::console {

struct PageFile {
  std::string_view name;
  std::string_view text;
};

struct Options {
  Entrance entrance;
  std::span<const PageFile> files;
  std::vector<std::string> hosts;  // By which a browser may call it, beside loopback's.
  bool has_tls = false;
  bool is_simulated = false;
};

// More than these are refused at once, because each takes turns with the broker's own work.
inline constexpr std::size_t most_requests_at_once = 16;
inline constexpr std::size_t most_sign_ins_at_once = 4;

Options options_for(const BrokerSettings& node, std::span<const PageFile> files);

// The handler keeps connections to the cluster: use it and destroy it in tasks.
http::Handler open(const Env& env, Options options);

}  // namespace reprise::console
