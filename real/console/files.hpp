#pragma once

#include <span>

#include "net/console/console.hpp"

namespace reprise::console {

// The pages, styles and scripts in this folder, as they were when the program was built.
std::span<const PageFile> embedded_files();

}  // namespace reprise::console
