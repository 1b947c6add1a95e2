#include "sim/kit/simulated_files.hpp"

#include "core/env/wait.hpp"
#include "net/api/translation.hpp"

namespace reprise::testkit {
namespace {

class SimulatedFiles final : public Files {
 public:
  explicit SimulatedFiles(const Env& env) : env_(env) {}

  Expected<std::optional<std::string>> read(const std::string& name) override {
    return outer(content_of(name), [](const auto& content) { return content; });
  }
  Expected<> write(const std::string& name, const std::string& content) override {
    return outer(put(name, content, true));
  }
  Expected<> append(const std::string& name, const std::string& content) override {
    return outer(put(name, content, false));
  }
  Expected<> rename(const std::string& from, const std::string& to) override {
    return outer(await(env_, env_.disk.rename(from, to)));
  }
  Expected<> remove(const std::string& name) override {
    return outer(await(env_, env_.disk.remove(name)));
  }
  Expected<> sync() override { return outer(sync_all()); }

 private:
  Result<std::optional<std::string>> content_of(const std::string& name) {
    if (!TRY(await(env_, env_.disk.exists(name)))) return std::nullopt;
    const std::shared_ptr<File> file = TRY(await(env_, env_.disk.open(name, Open::existing)));
    const std::uint64_t size = TRY(await(env_, file->size()));
    return std::string{TRY(await(env_, file->read(0, size))).view()};
  }

  Result<void> put(const std::string& name, const std::string& content, bool replaces) {
    const std::shared_ptr<File> file = TRY(await(env_, env_.disk.open(name, Open::or_create)));
    if (replaces) TRY(await(env_, file->truncate(0)));
    const std::uint64_t end = TRY(await(env_, file->size()));
    return await(env_, file->write(end, {Bytes{content}}));
  }

  Result<void> sync_all() {
    for (const DirectoryEntry& entry : TRY(await(env_, env_.disk.list(".")))) {
      const auto file = TRY(await(env_, env_.disk.open(entry.name, Open::existing)));
      TRY(await(env_, file->sync()));
    }
    return await(env_, env_.disk.sync_directory("."));
  }

  const Env& env_;
};

}  // namespace

std::unique_ptr<Files> simulated_files(const Env& env) {
  return std::make_unique<SimulatedFiles>(env);
}

}  // namespace reprise::testkit
