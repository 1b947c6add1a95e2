#pragma once

#include "core/env/disk.hpp"
#include "real/runtime/buffer_pool.hpp"
#include "real/runtime/thread_pool.hpp"

namespace reprise::real {

// Whatever walks a path may wait for the device, so all of it runs on workers.
class SystemDisk final : public Disk {
 public:
  SystemDisk(ThreadPools& pools, BufferPool& buffers, std::size_t open_file_budget)
      : pools_(pools), buffers_(buffers), open_file_budget_(open_file_budget) {}

  Future<std::shared_ptr<File>> open(std::string path, Open mode) override;
  Future<bool> exists(std::string path) override;
  Future<std::vector<DirectoryEntry>> list(std::string directory) override;
  Future<void> make_directory(std::string path) override;
  Future<void> rename(std::string from, std::string to) override;
  Future<void> remove(std::string path) override;
  Future<void> sync_directory(std::string directory) override;
  Future<std::shared_ptr<DirectoryLock>> lock(std::string directory) override;
  Future<DiskSpace> space(std::string directory) override;
  Future<void> settle() override;
  std::size_t open_file_budget() const override { return open_file_budget_; }

 private:
  ThreadPools& pools_;
  BufferPool& buffers_;
  std::size_t open_file_budget_;
};

}  // namespace reprise::real
