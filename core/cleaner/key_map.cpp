#include "core/cleaner/key_map.hpp"

#include <algorithm>

namespace reprise {
namespace {

// A fifth of the slots stays free, so that a search soon ends.
constexpr std::size_t keys_per_free_slot = 4;

}  // namespace

KeyHasher::KeyHasher(const KeySecret& secret) {
  cmac_aes128_set_key(&context_, secret.data());
}

void KeyHasher::add(ByteView piece) {
  cmac_aes128_update(&context_, piece.size(), reinterpret_cast<const std::uint8_t*>(piece.data()));
}

KeyDigest KeyHasher::finish() {
  KeyDigest digest{};
  cmac_aes128_digest(&context_, sizeof digest, reinterpret_cast<std::uint8_t*>(digest.data()));
  return digest;
}

std::size_t KeyMap::capacity_of(std::int64_t bytes) {
  constexpr std::size_t bytes_per_key = sizeof(Slot) + sizeof(Slot) / keys_per_free_slot;
  return std::max<std::size_t>(static_cast<std::size_t>(bytes) / bytes_per_key, 1);
}

KeyMap::KeyMap(std::size_t capacity)
    : slots_(capacity + capacity / keys_per_free_slot + 1), room_(capacity) {}

bool KeyMap::put(const KeyDigest& key, Offset offset) {
  Slot& slot = slots_[slot_of(key)];
  if (!slot.offset.known()) {
    if (room_ == 0) return false;
    --room_;
  }
  slot = {key, offset};
  return true;
}

std::size_t KeyMap::slot_of(const KeyDigest& key) const {
  std::size_t index = key.front() % slots_.size();
  while (slots_[index].offset.known() && slots_[index].key != key) {
    if (++index == slots_.size()) index = 0;
  }
  return index;
}

}  // namespace reprise
