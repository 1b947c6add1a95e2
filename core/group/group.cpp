#include "core/group/group.hpp"

#include <algorithm>

namespace reprise {

const Bytes* ClassicMember::metadata(std::string_view protocol) const {
  const auto found = std::ranges::find(protocols, protocol, &GroupProtocol::name);
  return found == protocols.end() ? nullptr : &found->metadata;
}

std::string new_member_id(Random& random, std::string_view prefix) {
  // The id has to fit into a string on the wire, however long the client's own is.
  constexpr std::size_t longest_prefix = 1000;
  std::string id{prefix.size() <= longest_prefix ? prefix : ""};
  const Uuid uuid = random.uuid();
  for (std::size_t i = 0; i < uuid.bytes.size(); ++i) {
    if (i == 0 || i == 4 || i == 6 || i == 8 || i == 10) id += '-';
    id += fmt::format("{:02x}", uuid.bytes[i]);
  }
  return id;
}

}  // namespace reprise
