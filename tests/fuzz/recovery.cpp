// A node starts on a damaged data folder. It may refuse to, or serve less. It must not serve a
// record that nobody wrote, or at another offset.
#include <set>

#include "core/env/wait.hpp"
#include "net/client/consumer.hpp"
#include "tests/fuzz/edits.hpp"
#include "tests/fuzz/furnished.hpp"
#include "tests/fuzz/targets.hpp"

namespace reprise::fuzz {
namespace {

using Served = std::set<std::string>;

void read_everything(const Env& env, Served& served) {
  const SettingValues config{{"auto.offset.reset", "earliest"},
                             {"allow.auto.create.topics", "false"}};
  client::Consumer consumer{env,
                            client::load_consumer_settings(Stage::client_config(config)).value()};
  consumer.assign_all("x");
  consumer.assign_all("y");
  while (true) {
    const auto polled = consumer.poll(std::chrono::milliseconds{500});
    if (!polled || polled->empty()) return;
    for (const client::PolledRecords& some : *polled) {
      for (const Record& record : some.records) {
        served.insert(fmt::format("{} at {}: {}", to_string(some.partition), record.offset,
                                  record.value.value_or(Bytes{}).view()));
      }
    }
  }
}

// Twice, because the first recovery changes the files.
Served served_from(const Stage::Files& files) {
  Served served;
  Stage stage{files};
  for (int life = 0; life < 2 && stage.start(); ++life) {
    stage.visit([&](const Env& env) { read_everything(env, served); });
  }
  return served;
}

Stage::Files damaged(Stage::Files files, ByteView input) {
  for (const Edit& edit : edits_in(input)) {
    if (files.empty()) break;
    const auto file = std::next(files.begin(), std::ptrdiff_t(edit.part % files.size()));
    edit.apply(file->second);
    if (edit.kind == Edit::Kind::drop) files.erase(file);
  }
  return files;
}

}  // namespace

bool take_damage(ByteView input) {
  static const Served whole = served_from(furnished().files);
  const Served served = served_from(damaged(furnished().files, input));
  for (const std::string& record : served) {
    require(whole.contains(record), "somebody wrote " + record);
  }
  return served == whole && !whole.empty();
}

}  // namespace reprise::fuzz
