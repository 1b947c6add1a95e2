#include "sim/report/html_report.hpp"

#include <algorithm>

#include "core/base/invariant.hpp"

namespace reprise::sim {
namespace {

struct PageFile {
  std::string_view name;
  std::string_view text;
};

constexpr PageFile page_files[] = {
#include "page_files.inc"
};

std::string files_ending_in(std::string_view extension) {
  std::string text;
  for (const PageFile& file : page_files) {
    if (file.name.ends_with(extension)) text += file.text;
  }
  return text;
}

// The scripts are modules that import each other, each import on one line. Joined, they are one.
std::string without_imports(std::string scripts) {
  constexpr std::string_view opening = "\nimport ";
  for (auto at = scripts.find(opening); at != std::string::npos; at = scripts.find(opening, at)) {
    scripts.erase(at, scripts.find('\n', at + 1) - at);
  }
  return scripts;
}

// In JSON a < stands only inside a string, and without one no text can end its script element.
std::string without_markup(std::string_view json) {
  std::string text;
  text.reserve(json.size());
  for (const char letter : json) {
    if (letter == '<') {
      text += "\\u003c";
    } else {
      text += letter;
    }
  }
  return text;
}

void fill_in(std::string& page, std::string_view blank, std::string_view content) {
  const std::size_t place = page.find(blank);
  invariant(place != std::string::npos, "the page has a place for each of its parts");
  page.replace(place, blank.size(), content);
}

}  // namespace

std::string html_report_of(std::string_view trace) {
  std::string page = files_ending_in(".html");
  fill_in(page, "/* the styles */", files_ending_in(".css"));
  fill_in(page, "/* the scripts */", without_imports(files_ending_in(".js")));
  // Last, so that nothing in it is taken for a blank.
  fill_in(page, "/* the trace */", without_markup(trace));
  return page;
}

}  // namespace reprise::sim
