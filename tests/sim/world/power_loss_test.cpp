#include <map>
#include <set>

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "sim/world/world.hpp"
#include "tests/sim/world/streams.hpp"

namespace reprise::sim {
namespace {

using testing::ElementsAre;
using testing::UnorderedElementsAre;

// What the drive looks like after the program and a power loss, and in how many of 400 seeds.
std::map<std::string, int> outcomes(const Program& program,
                                    const std::function<std::string(const Drive&)>& describe) {
  std::map<std::string, int> counts;
  for (std::uint64_t seed = 1; seed <= 400; ++seed) {
    World world{{.seed = seed}};
    Machine& machine = world.machine("a");
    world.run(machine, program);
    machine.power_loss();
    ++counts[describe(machine.drive())];
  }
  return counts;
}

std::set<std::string> kinds(const std::map<std::string, int>& counts) {
  std::set<std::string> names;
  for (const auto& [name, count] : counts) names.insert(name);
  return names;
}

std::shared_ptr<File> durable_file(const Env& env, const std::string& path, std::string_view text) {
  auto file = create_file(env, path, bytes(text));
  await(env, file->sync()).value();
  await(env, env.disk.sync_directory(".")).value();
  return file;
}

std::string file_f(const Drive& drive) {
  return drive.read("f");
}

// "a=1 b=2 d/ "
std::string tree(const Drive& drive) {
  std::string text;
  for (const DirectoryEntry& entry : drive.list(".")) {
    text += entry.name + (entry.is_directory ? "/ " : "=" + drive.read(entry.name) + " ");
  }
  return text;
}

std::string fate_of_sector(std::string_view sector) {
  if (sector.find_first_not_of("on") != sector.npos) return "garbled";
  if (sector.find('n') == sector.npos) return "dropped";
  return sector.find('o') == sector.npos ? "kept" : "torn";
}

TEST(PowerLoss, DropsTearsGarblesAndReordersUnsyncedSectors) {
  const auto overwrite_two_sectors = [](const Env& env) {
    const auto file = durable_file(env, "f", std::string(1024, 'o'));
    await(env, file->write(0, {Bytes{std::string(512, 'n')}})).value();
    await(env, file->write(512, {Bytes{std::string(512, 'n')}})).value();
  };
  auto seen = outcomes(overwrite_two_sectors, [](const Drive& drive) {
    const std::string content = drive.read("f");
    return fate_of_sector(content.substr(0, 512)) + " " + fate_of_sector(content.substr(512));
  });
  for (const char* fate : {"kept kept", "kept dropped", "dropped kept", "kept torn"}) {
    EXPECT_GT(seen[fate], 0) << fate;
  }
  EXPECT_GT(seen["garbled kept"] + seen["kept garbled"], 0);
  EXPECT_GT(seen["dropped dropped"], 150);
}

TEST(PowerLoss, AnAppendMayLeaveItsSizeWithoutItsBytes) {
  const auto append = [](const Env& env) {
    await(env, durable_file(env, "f", "old")->write(3, {bytes("new")})).value();
  };
  const auto seen = outcomes(append, file_f);
  EXPECT_THAT(kinds(seen), testing::Each(testing::StartsWith("old")));
  EXPECT_THAT(kinds(seen), testing::IsSupersetOf(std::vector<std::string>{
                               "old", "oldn", "oldnew", std::string{"old\0\0\0", 6}}));
}

TEST(PowerLoss, AnUnsyncedTruncationMayBeUndone) {
  const auto truncate = [](const Env& env) {
    await(env, durable_file(env, "f", "long")->truncate(1)).value();
  };
  EXPECT_THAT(kinds(outcomes(truncate, file_f)), ElementsAre("l", "long"));
}

TEST(PowerLoss, ASyncCoversOnlyWhatCompletedBeforeItBegan) {
  const auto write_during_sync = [](const Env& env) {
    const auto file = durable_file(env, "f", "");
    await(env, file->write(0, {bytes("before")})).value();
    Future<void> synced = file->sync();
    await(env, file->write(6, {bytes("during")})).value();
    await(env, std::move(synced)).value();
  };
  auto seen = outcomes(write_during_sync, file_f);
  EXPECT_THAT(kinds(seen), testing::Each(testing::StartsWith("before")));
  EXPECT_GT(seen["before"], 150);
}

TEST(PowerLoss, UndoesAnySubsetOfUnsyncedNames) {
  const auto change_four_names = [](const Env& env) {
    durable_file(env, "a", "1");
    durable_file(env, "r", "2");
    await(env, create_file(env, "c", bytes("3"))->sync()).value();
    await(env, env.disk.rename("a", "b")).value();
    await(env, env.disk.remove("r")).value();
    await(env, env.disk.make_directory("d")).value();
  };
  const auto seen = kinds(outcomes(change_four_names, tree));
  EXPECT_EQ(seen.size(), 16);
  EXPECT_THAT(seen, testing::IsSupersetOf({"a=1 r=2 ", "b=1 c=3 d/ "}));
}

TEST(PowerLoss, NeverLosesOrDoublesASyncedFileThatWasOnlyRenamed) {
  const auto shift_names = [](const Env& env) {
    durable_file(env, "a", "1");
    durable_file(env, "b", "2");
    await(env, env.disk.rename("b", "c")).value();
    await(env, env.disk.rename("a", "b")).value();
  };
  EXPECT_THAT(kinds(outcomes(shift_names, tree)),
              UnorderedElementsAre("a=1 b=2 ", "a=1 c=2 ", "b=1 c=2 "));
}

TEST(PowerLoss, ReplacingAFileIsAtomicOnlyIfItsContentWasSynced) {
  const auto replace = [](bool syncs) {
    return [syncs](const Env& env) {
      durable_file(env, "f", "old");
      const auto draft = create_file(env, "draft", bytes("new"));
      if (syncs) await(env, draft->sync()).value();
      await(env, env.disk.rename("draft", "f")).value();
    };
  };
  EXPECT_THAT(kinds(outcomes(replace(true), file_f)), ElementsAre("new", "old"));
  EXPECT_THAT(kinds(outcomes(replace(false), file_f)), testing::Contains(""));
}

TEST(Crash, KeepsWhatCompletedAndAnyPartOfAWriteUnderWay) {
  std::set<std::string> seen;
  for (std::uint64_t seed = 1; seed <= 400; ++seed) {
    World world{{.seed = seed}};
    Machine& machine = world.machine("a");
    EXPECT_FALSE(world.run(machine, [&](const Env& env) {
      const auto file = create_file(env, "f", bytes("old"));
      Future<void> written = file->write(3, {bytes("ne"), bytes("w")});
      machine.crash();
      await(env, file->write(0, {bytes("from the grave")})).value();
      ADD_FAILURE();
    }));
    seen.insert(machine.drive().read("f"));
  }
  EXPECT_THAT(seen, ElementsAre("old", "oldn", "oldne", "oldnew"));
}

// The model is a string, and a second one that marks the bytes that have been synced and left
// alone.
RC_GTEST_PROP(StoredFile, MatchesAModelAndNeverHarmsSyncedBytes, (std::uint64_t seed)) {
  RandomStream random{seed, "test"};
  StoredFile file;
  std::string model;
  std::string safe;
  const auto content = [&] { return std::string{file.content().read(0, 1 << 20).view()}; };
  for (int step = 0; step < 40; ++step) {
    const std::size_t position = random.below(2000);
    const std::size_t size = 1 + random.below(1200);
    const std::uint64_t action = random.below(8);
    if (action == 0) {
      file.resize(position);
      model.resize(position);
      safe.resize(position, '-');
    } else if (action == 1) {
      file.sync(file.version());
      safe.assign(model.size(), 's');
    } else if (action == 2) {
      file.lose_power(random);
      const std::string survivor = content();
      for (std::size_t i = safe.find('s'); i != safe.npos; i = safe.find('s', i + 1)) {
        if (i >= survivor.size() || survivor[i] != model[i]) RC_FAIL("a synced byte was harmed");
      }
      model = survivor;
      safe.assign(model.size(), 's');
    } else {
      const Bytes written = pattern(size + step).from(step);
      file.write(position, written);
      model.resize(std::max(model.size(), position + size));
      model.replace(position, size, written.view());
      safe.resize(model.size(), '-');
      safe.replace(position, size, size, '-');
    }
    RC_ASSERT(content() == model);
    const std::size_t from = random.below(model.size() + 1);
    RC_ASSERT(std::string{file.content().read(from, size).view()} == model.substr(from, size));
  }
}

}  // namespace
}  // namespace reprise::sim
