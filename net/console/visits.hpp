// Who is at the console. Each visit has connections of its own, which have logged in as its user.
#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <vector>

#include "net/admin/cluster.hpp"
#include "net/console/entrance.hpp"

namespace reprise::console {

struct Visit {
  Visit(const Env& env, client::ClientSettings settings)
      : client(std::move(settings)), cluster(env, client) {}

  const client::ClientSettings client;
  admin::Cluster cluster;
};

class Visits {
 public:
  // One more ends the one that was used least lately: that user's own, if the user has so many.
  static constexpr std::size_t most = 64;
  static constexpr std::size_t most_per_user = 8;
  static constexpr std::chrono::minutes longest_pause{30};
  static constexpr std::chrono::hours longest{8};

  Visits(const Env& env, Entrance entrance);

  const Entrance& entrance() const { return entrance_; }

  // Returns the visit's secret token, if a broker takes the name and password.
  Result<std::string> sign_in(const std::string& user, const std::string& password);
  void sign_out(std::string_view token);
  // Null if there is none. Behind an open entrance, all share one and need no token.
  std::shared_ptr<Visit> find(std::string_view token);

 private:
  struct Entry {
    std::string token;
    std::shared_ptr<Visit> visit;
    Instant began;
    Instant last_used;
  };

  Result<std::shared_ptr<Visit>> log_in(const std::string& user, const std::string& password) const;
  void make_room_for(const std::string& user);
  void end_the_expired();

  const Env& env_;
  const Entrance entrance_;
  std::shared_ptr<Visit> anonymous_;
  std::vector<Entry> entries_;
};

}  // namespace reprise::console
