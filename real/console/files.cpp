#include "real/console/files.hpp"

namespace reprise::console {
namespace {

constexpr PageFile files[] = {
#include "console_files.inc"
};

}  // namespace

std::span<const PageFile> embedded_files() {
  return files;
}

}  // namespace reprise::console
