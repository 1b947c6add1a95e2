#pragma once

#include <string>
#include <string_view>

namespace reprise::sim {

// One page that needs nothing else: the files of page/, which draw the trace that it holds.
std::string html_report_of(std::string_view trace);

}  // namespace reprise::sim
