#include "net/metrics/page.hpp"

#include <fmt/core.h>

#include "core/base/text.hpp"

namespace reprise::metrics {
namespace {

// One byte that is not UTF-8 would make Prometheus refuse the whole page.
void append_escaped(std::string& out, std::string_view value) {
  for (const char letter : printable(value)) {
    if (letter == '\\' || letter == '"') out += '\\';
    out += letter;
  }
}

// Exactly, and with no needless zeros: 2500 is "0.0025".
std::string microseconds_as_seconds(std::int64_t microseconds) {
  std::string text = fmt::format("{}.{:06}", microseconds / 1'000'000, microseconds % 1'000'000);
  while (text.ends_with('0')) text.pop_back();
  if (text.ends_with('.')) text.pop_back();
  return text;
}

}  // namespace

Labels::Labels(std::initializer_list<Label> labels) {
  for (const Label& label : labels) add(label);
}

Labels Labels::with(const Label& label) const {
  Labels more = *this;
  more.add(label);
  return more;
}

void Labels::add(const Label& label) {
  if (!text_.empty()) text_ += ',';
  text_.append(label.name).append("=\"");
  append_escaped(text_, label.value);
  text_ += '"';
}

void Page::add(const Metric& metric, std::int64_t value, const Labels& labels) {
  add_line(metric, "", labels, std::to_string(value));
}

void Page::add(const Metric& metric, const Histogram& histogram, const Labels& labels) {
  const auto& bounds = Histogram::bounds_in_microseconds;
  std::int64_t count = 0;
  for (std::size_t i = 0; i < histogram.counts.size(); ++i) {
    count += histogram.counts[i];
    const std::string bound = i < bounds.size() ? microseconds_as_seconds(bounds[i]) : "+Inf";
    add_line(metric, "_bucket", labels.with({"le", bound}), std::to_string(count));
  }
  add_line(metric, "_sum", labels, microseconds_as_seconds(histogram.sum.count()));
  add_line(metric, "_count", labels, std::to_string(count));
}

void Page::add_line(const Metric& metric, std::string_view suffix, const Labels& labels,
                    std::string_view value) {
  std::string& out = families_[metric.name];
  if (out.empty()) {
    out = fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", metric.name, metric.help, metric.type);
  }
  out.append(metric.name).append(suffix);
  if (!labels.text().empty()) out.append("{").append(labels.text()).append("}");
  out.append(" ").append(value).append("\n");
}

std::string Page::text() const {
  std::string text;
  for (const auto& [name, family] : families_) text += family;
  return text;
}

}  // namespace reprise::metrics
