#include "core/log/sealed.hpp"

#include <limits>

#include "core/base/crc32c.hpp"
#include "core/env/wait.hpp"
#include "core/log/file_read.hpp"
#include "core/log/file_sync.hpp"

namespace reprise {
namespace {

constexpr std::size_t seal_magic_at = 4;
constexpr std::size_t seal_version_at = 8;
constexpr std::size_t seal_length_at = 10;

bool is_intact(Format format, ByteView sealed) {
  return sealed.size() >= seal_size && sealed.size() == sealed_size(sealed) &&
         sealed.substr(seal_magic_at).starts_with(format.magic) &&
         load_big_endian<std::uint32_t>(sealed.data()) == crc32c(sealed.substr(seal_magic_at));
}

}  // namespace

std::size_t sealed_size(ByteView seal) {
  return seal_size + load_big_endian<std::uint32_t>(&seal[seal_length_at]);
}

std::vector<Bytes> seal_fields(Format format, std::vector<Chunk> fields) {
  std::vector<Bytes> pieces(1);
  for (Chunk& chunk : fields) pieces.push_back(std::get<Bytes>(std::move(chunk)));

  std::string head(seal_magic_at, '\0');
  head += format.magic;
  append_big_endian(head, format.version);
  append_big_endian(head, static_cast<std::uint32_t>(total_size(pieces)));
  invariant(head.size() == seal_size, "a magic has four letters");

  std::uint32_t checksum = crc32c(ByteView{head}.substr(seal_magic_at));
  for (const Bytes& piece : pieces) checksum = crc32c(piece.view(), checksum);
  store_big_endian(head.data(), checksum);
  pieces.front() = Bytes{std::move(head)};
  return pieces;
}

Result<Decoder> open_seal(Format format, const Bytes& sealed) {
  if (!is_intact(format, sealed.view())) return Error{ErrorCode::corrupt_message, "is damaged"};
  const auto version = load_big_endian<Version>(sealed.data() + seal_version_at);
  if (version > format.version) {
    return fail(ErrorCode::unsupported_version,
                "has format version {}, and this program knows only up to {}; run the release of "
                "Reprise that wrote it",
                version, format.version);
  }
  return Decoder{sealed.from(seal_size),
                 {.version = version, .flexible = true},
                 std::numeric_limits<std::size_t>::max()};
}

Result<std::optional<Bytes>> read_whole_file(const Env& env, const std::string& path) {
  const bool exists = TRY(await(env, env.disk.exists(path)));
  if (!exists) return std::nullopt;
  const auto file = TRY(await(env, env.disk.open(path, Open::existing)));
  const std::uint64_t size = TRY(await(env, file->size()));
  return TRY(read_file(env, *file, 0, size));
}

Result<void> write_whole_file(const Env& env, const std::string& path, std::vector<Bytes> content) {
  const std::size_t size = total_size(content);
  const auto file = TRY(await(env, env.disk.open(path, Open::or_create)));
  TRY(await(env, file->write(0, std::move(content))));
  TRY(await(env, file->truncate(size)));
  return sync_file(env, *file);
}

Result<void> replace_file(const Env& env, const std::string& folder, std::string_view name,
                          std::vector<Bytes> content) {
  const std::string path = path_in(folder, name);
  const std::string unfinished = path + std::string{unfinished_suffix};
  TRY(write_whole_file(env, unfinished, std::move(content)));
  TRY(await(env, env.disk.rename(unfinished, path)));
  return await(env, env.disk.sync_directory(folder));
}

std::string path_in(std::string_view folder, std::string_view name) {
  std::string path;
  path.reserve(folder.size() + 1 + name.size());
  path += folder;
  if (!folder.ends_with('/')) path += '/';
  path += name;
  return path;
}

}  // namespace reprise
