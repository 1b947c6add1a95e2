#pragma once

#include <string_view>

namespace reprise::cli {

// One line on standard error that is drawn over and over, if that is a terminal.
class ProgressLine {
 public:
  explicit ProgressLine(bool is_wanted = true);
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() { clear(); }

  // `done` goes from 0 to 1.
  void show(double done, std::string_view text) const;
  void clear() const;

 private:
  bool is_shown_;
};

}  // namespace reprise::cli
