// Prometheus' text format, version 0.0.4.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <string>
#include <string_view>

#include "core/base/histogram.hpp"

namespace reprise::metrics {

// All three are string literals.
struct Metric {
  std::string_view name;
  std::string_view type;
  std::string_view help;
};

class Labels {
 public:
  struct Label {
    std::string_view name;
    std::string_view value;  // Any bytes.
  };

  Labels() = default;
  Labels(std::initializer_list<Label> labels);

  Labels with(const Label& label) const;
  // Without the braces.
  const std::string& text() const { return text_; }

 private:
  void add(const Label& label);

  std::string text_;
};

// Samples may be added in any order. They come out grouped by metric, as the format demands.
class Page {
 public:
  static constexpr std::string_view content_type = "text/plain; version=0.0.4; charset=utf-8";

  void add(const Metric& metric, std::int64_t value, const Labels& labels = {});
  void add_flag(const Metric& metric, bool value, const Labels& labels = {}) {
    add(metric, value ? 1 : 0, labels);
  }
  void add(const Metric& metric, const Histogram& histogram, const Labels& labels = {});

  std::string text() const;

 private:
  void add_line(const Metric& metric, std::string_view suffix, const Labels& labels,
                std::string_view value);

  std::map<std::string_view, std::string> families_;
};

}  // namespace reprise::metrics
