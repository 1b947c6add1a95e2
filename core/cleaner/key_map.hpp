// The latest offset of each key, in a fixed amount of memory. A key is known only by its digest, so
// two keys with one digest would cost a record. The digest has 128 bits, and depends on a secret
// that is drawn for each round: a producer can neither find such a pair nor crowd the table.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include <nettle/cmac.h>

#include "core/base/bytes.hpp"
#include "core/base/ids.hpp"

namespace reprise {

using KeyDigest = std::array<std::uint64_t, 2>;
using KeySecret = std::array<std::uint8_t, 16>;

class KeyHasher {
 public:
  explicit KeyHasher(const KeySecret& secret);

  void add(ByteView piece);
  // Of all that was added since the last call.
  KeyDigest finish();

 private:
  cmac_aes128_ctx context_{};
};

class KeyMap {
 public:
  // How many keys fit in that much memory: at least one.
  static std::size_t capacity_of(std::int64_t bytes);

  explicit KeyMap(std::size_t capacity);

  // Fails only for a new key, when the map is full.
  bool put(const KeyDigest& key, Offset offset);
  // None if the key is not here.
  Offset latest(const KeyDigest& key) const { return slots_[slot_of(key)].offset; }

 private:
  struct Slot {
    KeyDigest key{};
    Offset offset;
  };

  // Where the key is, or would go.
  std::size_t slot_of(const KeyDigest& key) const;

  std::vector<Slot> slots_;
  std::size_t room_;
};

}  // namespace reprise
