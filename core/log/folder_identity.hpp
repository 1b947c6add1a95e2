#pragma once

#include <memory>
#include <string>

#include "core/log/sealed.hpp"

namespace reprise {

struct FolderIdentity {
  static constexpr Format format{"RPID", 1};
  static constexpr std::string_view file_name = "identity";

  NodeId node;
  // Drawn with the folder, so that a node that returns with a blank disk is not its former self.
  Uuid directory;

  void fields(auto& f) {
    f(node);
    f(directory);
  }
};

struct ClaimedFolder {
  std::shared_ptr<DirectoryLock> lock;
  FolderIdentity identity;
};

// Locks the data folder, and makes it this node's if it is new or empty. One that is in use, or is
// anybody else's, is refused with nothing in it touched.
Result<ClaimedFolder> claim_folder(const Env& env, const std::string& path, NodeId node);

}  // namespace reprise
