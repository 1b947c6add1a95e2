#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>

#include "core/env/disk.hpp"
#include "sim/world/drive.hpp"
#include "sim/world/timeline.hpp"

namespace reprise::sim {

// One process's way to its machine's Drive. An operation takes effect when it completes, which is
// at once or after a delay.
class ProcessDisk final : public Disk {
 public:
  ProcessDisk(Timeline& timeline, Drive& drive);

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
  std::size_t open_file_budget() const override { return drive_.open_file_budget; }

  // The process is dead. What was under way happens, or does not, or happens in part; nothing that
  // is asked for later does.
  void cut();

  // What a range holds at this moment: less than its size, if it reaches past the end of its file.
  static Bytes read_now(const FileRange& range);

 private:
  class OpenFile;
  class Lock;

  struct UnderWay {
    Timeline::Ticket ticket;
    std::function<void()> complete;
  };

  template <class Effect, class T = decltype(std::declval<Effect>()().value())>
  Future<T> perform(DiskOperation operation, const std::string& path, Effect effect,
                    std::function<void()> on_disk_error = {});
  void complete_after(Duration delay, std::function<void()> complete);
  Result<void> write_now(StoredFile& file, std::uint64_t position, Bytes bytes);
  Result<void> find_room_for(const std::string& path) const;
  Duration draw_delay(DiskOperation operation);
  Duration draw_healthy_delay(DiskOperation operation);
  Result<void> admit(DiskOperation operation, const std::string& path,
                     const std::function<void()>& on_disk_error);

  Timeline& timeline_;
  Drive& drive_;
  std::uint64_t delay_one_in_;
  std::map<std::uint64_t, UnderWay> under_way_;
  std::uint64_t last_operation_ = 0;
  bool dying_ = false;
  bool dead_ = false;
};

}  // namespace reprise::sim
