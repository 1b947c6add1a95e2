#pragma once

#include "core/env/network.hpp"

namespace reprise::real {

// A free loopback port that stays ours while its server is down. A socket that is bound and does
// not listen keeps the kernel from handing the port out, and connections are refused all the same.
class ReservedPort {
 public:
  ReservedPort();
  ReservedPort(const ReservedPort&) = delete;
  ReservedPort& operator=(const ReservedPort&) = delete;
  ~ReservedPort();

  Address address() const { return {"127.0.0.1", number_}; }

 private:
  int socket_;
  std::uint16_t number_ = 0;
};

}  // namespace reprise::real
