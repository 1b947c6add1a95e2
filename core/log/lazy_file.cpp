#include "core/log/lazy_file.hpp"

#include "core/env/wait.hpp"

namespace reprise {

Result<std::shared_ptr<File>> LazyFile::open(Open mode) {
  const Env& env = open_files_.env_;
  std::shared_ptr<File> file = file_;
  if (!file && !retired_) file = TRY(await(env, env.disk.open(path_, mode)));
  if (retired_) return fail(ErrorCode::kafka_storage_error, "{} has been deleted", path_);

  close();
  file_ = file;
  auto& open_files = open_files_.oldest_first_;
  open_files.push_back(*this);
  while (open_files.size() > env.disk.open_file_budget()) open_files.front().close();
  return file;
}

void LazyFile::close() {
  if (!file_) return;
  open_files_.oldest_first_.erase(open_files_.oldest_first_.iterator_to(*this));
  file_.reset();
}

void LazyFile::retire() {
  retired_ = true;
  close();
}

}  // namespace reprise
