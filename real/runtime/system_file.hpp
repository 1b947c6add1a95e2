#pragma once

#include <atomic>
#include <memory>
#include <string>

#include "core/env/disk.hpp"
#include "real/runtime/buffer_pool.hpp"
#include "real/runtime/descriptor.hpp"
#include "real/runtime/thread_pool.hpp"

namespace reprise::real {

// What the page cache can answer is done inline, unless it is a large transfer. What may wait for
// the device goes to a worker.
class SystemFile final : public File, public std::enable_shared_from_this<SystemFile> {
 public:
  SystemFile(ThreadPools& pools, BufferPool& buffers, std::string path, Descriptor descriptor);
  ~SystemFile() override;

  Future<void> write(std::uint64_t position, std::vector<Bytes> pieces) override;
  Future<Bytes> read(std::uint64_t position, std::size_t size) override;
  Future<std::uint64_t> size() override { return measure(); }
  Future<void> truncate(std::uint64_t size) override;
  Future<void> sync() override;
  Future<void> drop_cache() override;

  // For sendfile. Any thread may call the first three.
  int descriptor() const { return descriptor_.get(); }
  const std::string& path() const { return path_; }
  bool is_cached(std::uint64_t position, std::size_t size);
  // Has a worker bring the bytes into the page cache. Errors are left for whoever reads them next.
  void warm(std::uint64_t position, std::size_t size, std::function<void()> done);

 private:
  void write_back_before(std::uint64_t position);
  void begin_portion(std::uint64_t position);
  Result<std::uint64_t> measure() const;
  Future<Bytes> read_rest(ThreadPool& pool, std::uint64_t position, const Buffer& buffer,
                          std::size_t size, std::size_t done);
  Result<void> write_all(std::uint64_t position, std::span<const Bytes> pieces) const;
  Result<std::size_t> read_all(std::uint64_t position, std::span<char> into) const;
  std::size_t read_cached(std::uint64_t position, std::span<char> into);

  ThreadPools& pools_;
  BufferPool& buffers_;
  std::string path_;
  Descriptor descriptor_;
  std::uint64_t written_end_ = 0;
  // Where the bytes begin that nobody has sent to the device, and how many syncs had been by then.
  std::uint64_t portion_start_ = 0;
  std::uint64_t syncs_before_portion_ = 0;
  bool reads_without_waiting_ = true;
  std::atomic<bool> trusts_cachestat_ = true;
};

}  // namespace reprise::real
