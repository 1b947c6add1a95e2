#include "real/cli/output_files.hpp"

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>

#include <unistd.h>

#include "core/base/text.hpp"

namespace reprise::cli {
namespace {

Error cannot_write(const std::string& path, int reason) {
  return fail(ErrorCode::invalid_config, "cannot write {}: {}", quote(path), std::strerror(reason));
}

}  // namespace

Result<void> check_writable(const std::string& path) {
  std::error_code ignored;
  if (path.empty()) return cannot_write(path, ENOENT);
  if (std::filesystem::is_directory(path, ignored)) return cannot_write(path, EISDIR);
  if (::access(path.c_str(), W_OK) == 0) return {};
  if (errno != ENOENT) return cannot_write(path, errno);
  const std::filesystem::path folder = std::filesystem::path{path}.parent_path() / ".";
  if (::access(folder.c_str(), W_OK) != 0) return cannot_write(path, errno);
  return {};
}

Result<void> make_output_folder(const std::string& path) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  if (error) return cannot_write(path, error.value());
  if (::access(path.c_str(), W_OK) != 0) return cannot_write(path, errno);
  return {};
}

Result<void> write_output(const std::string& path, std::string_view text) {
  std::FILE* file = std::fopen(path.c_str(), "wb");
  if (file == nullptr) return cannot_write(path, errno);
  const bool is_written = std::fwrite(text.data(), 1, text.size(), file) == text.size();
  const bool is_closed = std::fclose(file) == 0;
  if (!is_written || !is_closed) return cannot_write(path, errno);
  return {};
}

}  // namespace reprise::cli
