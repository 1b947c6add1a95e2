#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/base/invariant.hpp"

namespace reprise {

// Bytes that somebody else owns.
using ByteView = std::string_view;

// Shared bytes that nobody changes. Copies and slices cost a reference count, so a record travels
// from socket to file without being copied, and an abandoned operation cannot outlive its buffer.
class Bytes {
 public:
  Bytes() = default;
  Bytes(std::shared_ptr<const void> owner, ByteView view) : owner_(std::move(owner)), view_(view) {}
  explicit Bytes(std::string content);

  static Bytes copy_of(ByteView view) { return Bytes{std::string{view}}; }

  const char* data() const { return view_.data(); }
  std::size_t size() const { return view_.size(); }
  bool empty() const { return view_.empty(); }
  ByteView view() const { return view_; }

  Bytes slice(std::size_t position, std::size_t count) const {
    invariant(position <= size() && count <= size() - position, "a slice lies within its bytes");
    return {owner_, view_.substr(position, count)};
  }
  Bytes from(std::size_t position) const { return slice(position, size() - position); }

  bool operator==(const Bytes& other) const { return view_ == other.view_; }

 private:
  std::shared_ptr<const void> owner_;
  ByteView view_;
};

std::size_t total_size(std::span<const Bytes> pieces);
Bytes join(std::span<const Bytes> pieces);

class File;

// Bytes that stay in a file until the Network sends them. The range keeps the file open.
struct FileRange {
  std::shared_ptr<File> file;
  std::uint64_t position = 0;
  std::uint64_t size = 0;

  bool operator==(const FileRange&) const = default;
};

// A part of a message.
using Chunk = std::variant<Bytes, FileRange>;

std::size_t size_of(const Chunk& chunk);

}  // namespace reprise
