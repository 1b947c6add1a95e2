// The real program, as its users meet it.
#pragma once

#include <csignal>
#include <string>
#include <vector>

#include "tests/process/child.hpp"

namespace reprise::cli {

using Words = std::vector<std::string>;

// `reprise WORDS`, in that folder.
process::Command reprise_command(const process::ScratchFolder& home, const Words& words);

// `reprise serve` on free loopback ports, and then WORDS.
process::Command serve_command(const process::ScratchFolder& home, const Words& words = {});

// Ready for clients once it is made. Its data is in `home`/data.
class ServingBroker {
 public:
  explicit ServingBroker(const process::ScratchFolder& home, const Words& words = {});

  std::string kafka_address() const { return ready_field("bootstrap_servers"); }
  std::string http_address() const { return ready_field("http").substr(sizeof "http://" - 1); }

  process::Outcome kcat(Words words) const;
  // The whole response.
  std::string http_get(const std::string& path) const;
  process::Outcome stop_with(int signal) { return child_.stop_with(signal); }

 private:
  std::string ready_field(const std::string& name) const;

  process::Child child_;
  std::string ready_line_;
};

}  // namespace reprise::cli
