#pragma once

#include <string>
#include <vector>

#include "tests/process/child.hpp"

namespace reprise::process {

// A certificate authority for one test, made with the openssl program. All are paths.
class Authority {
 public:
  Authority();

  std::string certificate() const { return path_of("authority.crt"); }

  // Makes NAME.key, NAME.crt for "CN=NAME,O=Tests" at 127.0.0.1, and NAME.pem with both, which it
  // returns.
  std::string issue(const std::string& name) const;
  std::string path_of(const std::string& file) const { return folder_.path() / file; }

  // In its folder. Throws if that fails.
  void openssl(std::vector<std::string> words) const;

 private:
  void make_pair(const std::string& name, std::vector<std::string> words) const;

  ScratchFolder folder_;
};

}  // namespace reprise::process
