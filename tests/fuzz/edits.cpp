#include "tests/fuzz/edits.hpp"

#include <random>

#include "tests/fuzz/targets.hpp"

namespace reprise::fuzz {
namespace {

constexpr std::size_t edit_size = 5;

}  // namespace

void Edit::apply(std::string& content) const {
  if (content.empty()) return;
  const std::size_t at = position % content.size();
  const auto overwrite = [&](const std::string& bytes) {
    content.replace(at, bytes.size(), bytes, 0, content.size() - at);
  };
  switch (kind) {
    case Kind::set:
      return overwrite({value});
    case Kind::flip:
      return overwrite({static_cast<char>(content[at] ^ (1 << (value & 7)))});
    case Kind::fill:
      return overwrite(std::string(4, value));
    case Kind::greatest:
      return overwrite('\x7f' + std::string(value & 7, '\xff'));
    case Kind::insert:
      content.insert(at, 1, value);
      return;
    case Kind::erase:
      content.erase(at, 1);
      return;
    case Kind::cut:
      return content.resize(at);
    default:
      return;
  }
}

std::vector<Edit> edits_in(ByteView input) {
  std::vector<Edit> edits;
  for (; input.size() >= edit_size; input.remove_prefix(edit_size)) {
    const auto byte = [&](std::size_t i) {
      return std::size_t{static_cast<std::uint8_t>(input[i])};
    };
    const auto kind = static_cast<Edit::Kind>(byte(3) % std::size_t(Edit::Kind::count));
    edits.push_back({byte(0), byte(1) * 256 + byte(2), kind, input[4]});
  }
  return edits;
}

// Most parts are short, and there are seldom more than a hundred.
std::string invent_edit(std::uint64_t seed) {
  std::mt19937_64 random{seed};
  const auto below = [&](unsigned bound) { return static_cast<char>(random() % bound); };
  return {below(100), below(8), below(256), below(256), below(256)};
}

// Too short to hold an edit.
Seeds seeds_of_edits() {
  return {"none"};
}

}  // namespace reprise::fuzz
