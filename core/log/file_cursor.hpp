#pragma once

#include <memory>

#include "core/env/env.hpp"

namespace reprise {

// Walks forward through a range of a file, in few reads.
class FileCursor {
 public:
  FileCursor(const Env& env, FileRange range, std::size_t read_ahead)
      : env_(env), rest_(std::move(range)), read_ahead_(read_ahead) {}

  std::uint64_t position() const { return rest_.position; }
  std::uint64_t remaining() const { return rest_.size; }

  // The next `count` bytes; none at all if the range or the file ends before them.
  Result<Bytes> peek(std::size_t count);
  void skip(std::size_t count);

 private:
  const Env& env_;
  FileRange rest_;
  std::size_t read_ahead_;
  Bytes buffered_;
};

}  // namespace reprise
