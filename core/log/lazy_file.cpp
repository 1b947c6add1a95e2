#include "core/log/lazy_file.hpp"

#include <algorithm>

#include "core/env/wait.hpp"

namespace reprise {

// Half of the budget is for the files that linger.
std::size_t OpenFiles::most_open() const {
  return std::max<std::size_t>(env_.disk.open_file_budget() / 2, 1);
}

void OpenFiles::forget_released() {
  std::erase_if(lingering_, [](const std::weak_ptr<File>& file) { return file.expired(); });
}

bool OpenFiles::too_many_linger() {
  constexpr std::size_t always_allowed = 32;
  const std::size_t limit = std::max(most_open(), always_allowed);
  if (lingering_.size() >= limit) forget_released();
  return lingering_.size() >= limit;
}

Result<std::shared_ptr<File>> LazyFile::open(Open mode) {
  const Env& env = open_files_.env_;
  auto& oldest_first = open_files_.oldest_first_;
  if (env.probes.takes("close a file early")) close();
  if (file_) {
    oldest_first.splice(oldest_first.end(), oldest_first, oldest_first.iterator_to(*this));
    return file_;
  }

  std::shared_ptr<File> file;
  if (!retired_) file = TRY(open_by_name(mode));
  if (retired_) return fail(ErrorCode::kafka_storage_error, "{} has been deleted", path_);
  close();  // Another task may have opened it meanwhile.
  file_ = file;
  oldest_first.push_back(*this);
  while (oldest_first.size() > open_files_.most_open()) oldest_first.front().close();
  return file;
}

Result<std::shared_ptr<File>> LazyFile::open_by_name(Open mode) {
  const Env& env = open_files_.env_;
  const std::string tried_path = path_;
  Result<std::shared_ptr<File>> file = await(env, env.disk.open(path_, mode));
  if (file) return file;
  wait(env, open_files_.renamed_, [&] { return !renaming_; });
  if (path_ == tried_path) return file;
  env.probes.reached("a file is renamed while it is being opened");
  return await(env, env.disk.open(path_, mode));
}

Result<void> LazyFile::rename(std::string path) {
  const Env& env = open_files_.env_;
  renaming_ = true;
  Result<void> outcome = await(env, env.disk.rename(path_, path));
  if (outcome) path_ = std::move(path);
  renaming_ = false;
  open_files_.renamed_.notify();
  return outcome;
}

Result<std::shared_ptr<File>> LazyFile::lend() {
  if (file_ || !open_files_.too_many_linger()) return open();
  open_files_.env_.probes.reached("readers hold too many files");
  return Error{ErrorCode::kafka_storage_error, "too many files are open for readers; try again"};
}

void LazyFile::close() {
  if (!file_) return;
  open_files_.oldest_first_.erase(open_files_.oldest_first_.iterator_to(*this));
  if (file_.use_count() > 1) {
    open_files_.forget_released();
    open_files_.lingering_.push_back(file_);
  }
  file_.reset();
}

void LazyFile::retire() {
  retired_ = true;
  close();
}

}  // namespace reprise
