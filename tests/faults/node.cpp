#include "tests/faults/node.hpp"

#include <fmt/format.h>

namespace reprise::faults {

std::string Node::as_voter() const {
  return fmt::format("{}@{}", id_, to_string(for_controllers_.address()));
}

void Node::start(const std::string& voters) {
  // Small segments and frequent snapshots, so that a short run has some of both.
  constexpr std::string_view properties = R"(
node.id={}
listeners=PLAINTEXT://{},CONTROLLER://{}
controller.quorum.voters={}
http.listener=
log.segment.bytes=100000
metadata.log.max.record.bytes.between.snapshots=1000
)";
  process::write_file(home_.path() / "server.properties",
                      fmt::format(properties, id_, to_string(address()),
                                  to_string(for_controllers_.address()), voters));
  earlier_logs_ = log();
  process_.emplace(process::Command{{REPRISE_PROGRAM, "serve", "server.properties"}, home_.path()});
}

std::string Node::log() const {
  return process_ ? earlier_logs_ + process_->printed("err") : earlier_logs_;
}

}  // namespace reprise::faults
