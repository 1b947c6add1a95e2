// The limits on clients' connections, to a whole node and from each IP address.
//
// Other nodes may come in by the same listener as clients, and must get in however full it is. So
// there a connection past the limits may stand until its first request shows whose it is.
#pragma once

#include <list>
#include <map>
#include <memory>
#include <string>

#include "core/access/access_settings.hpp"
#include "core/env/network.hpp"

namespace reprise::kafka {

class Seating {
 public:
  // One more closes the one that has stood longest.
  static constexpr std::size_t standing_room = 64;

  explicit Seating(const AccessSettings& settings) : settings_(settings) {}

 private:
  friend class Seat;

  Result<void> check_room_for(const std::string& host) const;

  const AccessSettings& settings_;
  std::int64_t seated_ = 0;
  std::map<std::string, std::int64_t> seated_from_;
  std::list<std::shared_ptr<Connection>> standing_;
};

// One connection's place, seated or standing, for as long as this lives.
class Seat {
 public:
  Seat(Seating& seating, std::shared_ptr<Connection> connection);
  Seat(const Seat&) = delete;
  Seat& operator=(const Seat&) = delete;
  ~Seat() { give_up(); }

  // Fails, with the limit, if there was no room.
  const Result<void>& status() const { return status_; }
  // Lets a connection for which there was no room stay for a while.
  void stand();
  // Another node's connection needs no place.
  void give_up();

 private:
  Seating& seating_;
  const std::shared_ptr<Connection> connection_;
  const std::string host_;
  const Result<void> status_;
  bool is_seated_;
};

}  // namespace reprise::kafka
