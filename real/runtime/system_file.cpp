#include "real/runtime/system_file.hpp"

#include <algorithm>
#include <climits>
#include <utility>
#include <vector>

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/uio.h>

#include "real/runtime/page_cache.hpp"

namespace reprise::real {
namespace {

// Copying more than this would hold up the logic thread for over a millisecond.
constexpr std::size_t most_bytes_inline = 4 * 1024 * 1024;

// Drops the first `count` bytes.
std::span<iovec> skip(std::span<iovec> vectors, std::size_t count) {
  while (!vectors.empty() && count >= vectors.front().iov_len) {
    count -= vectors.front().iov_len;
    vectors = vectors.subspan(1);
  }
  if (!vectors.empty()) {
    vectors.front().iov_base = static_cast<char*>(vectors.front().iov_base) + count;
    vectors.front().iov_len -= count;
  }
  return vectors;
}

}  // namespace

SystemFile::SystemFile(ThreadPools& pools, BufferPool& buffers, std::string path,
                       Descriptor descriptor)
    : pools_(pools),
      buffers_(buffers),
      path_(std::move(path)),
      descriptor_(std::move(descriptor)) {}

// The last close of a file that has lost its name frees its blocks, which can take seconds.
SystemFile::~SystemFile() {
  pools_.files.submit([number = descriptor_.release()] { ::close(number); }, [] {});
}

Future<void> SystemFile::write(std::uint64_t position, std::vector<Bytes> pieces) {
  const std::size_t size = total_size(pieces);
  write_back_before(position);
  written_end_ = position + size;
  const bool is_large = pools_.is_large_transfer(size);
  if (!is_large && size <= most_bytes_inline) return write_all(position, pieces);
  ThreadPool& pool = is_large ? pools_.transfers : pools_.files;
  return pool.run([self = shared_from_this(), position, pieces = std::move(pieces)] {
    return self->write_all(position, pieces);
  });
}

// When megabytes go to the device at once, as at a checkpoint, every sync waits behind them. So
// while other files are being synced, they go in small portions. Errors stay for this file's sync.
void SystemFile::write_back_before(std::uint64_t position) {
  constexpr std::uint64_t portion = 256 * 1024;
  constexpr std::uint64_t page = 4096;
  if (position < portion_start_ + portion) return;
  const bool are_others_synced = pools_.syncs.jobs_so_far() > syncs_before_portion_ + 1;
  const auto from = static_cast<off_t>(portion_start_);
  begin_portion(position - position % page);
  if (!are_others_synced) return;
  const auto size = static_cast<off_t>(portion_start_) - from;
  const auto begin_writing = [self = shared_from_this(), from, size] {
    ::sync_file_range(self->descriptor(), from, size, SYNC_FILE_RANGE_WRITE);
  };
  pools_.files.submit(begin_writing, [] {});
}

void SystemFile::begin_portion(std::uint64_t position) {
  portion_start_ = position;
  syncs_before_portion_ = pools_.syncs.jobs_so_far();
}

Future<Bytes> SystemFile::read(std::uint64_t position, std::size_t size) {
  if (size > most_bytes_inline) {
    const std::uint64_t end = TRY(measure());
    size = std::min<std::uint64_t>(size, end - std::min(position, end));
  }
  if (size == 0) return Result<Bytes>{Bytes{}};
  const Buffer buffer = buffers_.acquire(size);
  if (pools_.is_large_transfer(size) && is_cached(position, size)) {
    return read_rest(pools_.transfers, position, buffer, size, 0);
  }
  const std::span<char> whole{buffer.at(0), size};
  const std::size_t cached = size <= most_bytes_inline ? read_cached(position, whole) : 0;
  if (cached == size || position + cached >= TRY(measure())) {
    return Result<Bytes>{buffer.share(0, cached)};
  }
  return read_rest(pools_.files, position, buffer, size, cached);
}

Future<Bytes> SystemFile::read_rest(ThreadPool& pool, std::uint64_t position, const Buffer& buffer,
                                    std::size_t size, std::size_t done) {
  return pool.run([=, self = shared_from_this()]() -> Result<Bytes> {
    const std::size_t rest = TRY(self->read_all(position + done, {buffer.at(done), size - done}));
    return buffer.share(0, done + rest);
  });
}

Future<void> SystemFile::truncate(std::uint64_t size) {
  return pools_.files.run([self = shared_from_this(), size]() -> Result<void> {
    const auto call = [&] { return ::ftruncate(self->descriptor(), static_cast<off_t>(size)); };
    if (uninterrupted(call) < 0) return disk_error("truncate", self->path_);
    return {};
  });
}

Future<void> SystemFile::sync() {
  begin_portion(written_end_);
  return pools_.syncs.run([self = shared_from_this()]() -> Result<void> {
    const auto call = [&] { return ::fdatasync(self->descriptor()); };
    if (uninterrupted(call) < 0) return disk_error("sync", self->path_);
    return {};
  });
}

Future<void> SystemFile::drop_cache() {
  return pools_.files.run([self = shared_from_this()]() -> Result<void> {
    const int cause = ::posix_fadvise(self->descriptor(), 0, 0, POSIX_FADV_DONTNEED);
    if (cause != 0) return disk_error("drop the cache of", self->path_, cause);
    return {};
  });
}

// cachestat is the cheaper probe. But it counts pages that are still being read ahead, and sees
// none through overlayfs, so once it has said no, mincore answers for this file.
bool SystemFile::is_cached(std::uint64_t position, std::size_t size) {
  if (trusts_cachestat_ && cachestat_finds_all(descriptor(), position, size)) return true;
  trusts_cachestat_ = false;
  return mincore_finds_all(descriptor(), position, size);
}

void SystemFile::warm(std::uint64_t position, std::size_t size, std::function<void()> done) {
  const auto bring_in = [self = shared_from_this(), position, size] {
    bring_into_cache(self->descriptor(), position, size);
  };
  pools_.warming.submit(bring_in, std::move(done));
}

Result<std::uint64_t> SystemFile::measure() const {
  struct stat status{};
  if (::fstat(descriptor(), &status) < 0) return disk_error("measure", path_);
  return static_cast<std::uint64_t>(status.st_size);
}

Result<void> SystemFile::write_all(std::uint64_t position, std::span<const Bytes> pieces) const {
  std::vector<iovec> vectors;
  vectors.reserve(pieces.size());
  for (const Bytes& piece : pieces) {
    if (!piece.empty()) vectors.push_back({const_cast<char*>(piece.data()), piece.size()});
  }
  for (std::span<iovec> left = vectors; !left.empty();) {
    const int count = static_cast<int>(std::min<std::size_t>(left.size(), IOV_MAX));
    const ssize_t written = uninterrupted(
        [&] { return ::pwritev(descriptor(), left.data(), count, static_cast<off_t>(position)); });
    if (written <= 0) return disk_error("write", path_, written == 0 ? EIO : errno);
    position += static_cast<std::size_t>(written);
    left = skip(left, static_cast<std::size_t>(written));
  }
  return {};
}

Result<std::size_t> SystemFile::read_all(std::uint64_t position, std::span<char> into) const {
  std::size_t done = 0;
  while (done < into.size()) {
    const ssize_t count = uninterrupted([&] {
      return ::pread(descriptor(), &into[done], into.size() - done,
                     static_cast<off_t>(position + done));
    });
    if (count < 0) return disk_error("read", path_);
    if (count == 0) break;
    done += static_cast<std::size_t>(count);
  }
  return done;
}

// Reads as far as it can without waiting. An error is left for the worker to meet again.
std::size_t SystemFile::read_cached(std::uint64_t position, std::span<char> into) {
  if (!reads_without_waiting_) return 0;
  const iovec vector{into.data(), into.size()};
  const ssize_t count =
      ::preadv2(descriptor(), &vector, 1, static_cast<off_t>(position), RWF_NOWAIT);
  if (count >= 0) return static_cast<std::size_t>(count);
  if (errno == EOPNOTSUPP || errno == ENOSYS) reads_without_waiting_ = false;
  return 0;
}

}  // namespace reprise::real
