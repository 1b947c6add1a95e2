#pragma once

#include <memory>
#include <string>
#include <vector>

#include <boost/intrusive/list.hpp>

#include "core/env/env.hpp"

namespace reprise {

class OpenFiles;

// A file that is open only while it is among the most recently used, so that a broker can hold
// more segments than it has descriptors.
class LazyFile : public boost::intrusive::list_base_hook<> {
 public:
  LazyFile(OpenFiles& open_files, std::string path)
      : open_files_(open_files), path_(std::move(path)) {}
  LazyFile(const LazyFile&) = delete;
  LazyFile& operator=(const LazyFile&) = delete;
  ~LazyFile() { close(); }

  const std::string& path() const { return path_; }

  Result<std::shared_ptr<File>> open(Open mode = Open::existing);
  // For a reader that will hold the file for as long as its client takes. Fails, for now, rather
  // than let slow clients use up the descriptors that writes need.
  Result<std::shared_ptr<File>> lend();
  void close();
  bool is_open_as(const std::shared_ptr<File>& file) const { return file_ && file_ == file; }
  // Those who open it meanwhile get the same file.
  Result<void> rename(std::string path);

  // For good, because the path may soon name another file.
  void retire();
  bool retired() const { return retired_; }

 private:
  Result<std::shared_ptr<File>> open_by_name(Open mode);

  OpenFiles& open_files_;
  std::string path_;
  std::shared_ptr<File> file_;
  bool retired_ = false;
  bool renaming_ = false;
};

// Outlives the files.
class OpenFiles {
 public:
  explicit OpenFiles(const Env& env) : env_(env) {}

  const Env& env() const { return env_; }

 private:
  friend LazyFile;

  std::size_t most_open() const;
  void forget_released();
  bool too_many_linger();

  const Env& env_;
  boost::intrusive::list<LazyFile> oldest_first_;
  // Closed here, and still open because somebody holds them.
  std::vector<std::weak_ptr<File>> lingering_;
  Signal renamed_;
};

}  // namespace reprise
