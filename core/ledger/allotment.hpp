// The memory that one kind of coordinator may fill on a broker, in all of its shards together.
// What is stored is always loaded and counted, and never dropped to make room.
#pragma once

#include <cstdint>
#include <string_view>

#include "core/base/result.hpp"
#include "core/env/logger.hpp"

namespace reprise {

class Allotment {
 public:
  // Counts for as long as it lives, which is not longer than its allotment does.
  class Share {
   public:
    Share() = default;
    Share(const Share&) = delete;
    Share& operator=(const Share&) = delete;
    ~Share();

    std::size_t bytes() const { return bytes_; }

   private:
    friend Allotment;
    Allotment* of_ = nullptr;
    std::size_t bytes_ = 0;
  };

  // Those who are there already may go on until twice the limit, so that a flood of newcomers does
  // not stop them.
  enum class Asker { newcomer, resident };

  // `setting` is the name of the limit, as a string literal.
  Allotment(Logger& log, std::string_view setting, std::int64_t limit)
      : log_(log), setting_(setting), limit_(static_cast<std::size_t>(limit)) {}

  // Of whoever is about to take more. Fails with policy_violation.
  Result<void> check_room(Asker asker) const;
  void resize(Share& share, std::size_t bytes);

 private:
  Logger& log_;
  const std::string_view setting_;
  const std::size_t limit_;
  std::size_t used_ = 0;
};

}  // namespace reprise
