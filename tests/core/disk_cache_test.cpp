#include "core/disk_cache.hpp"

#include <thread>

#include "core/files.hpp"
#include "support/expect.hpp"
#include "support/scratch.hpp"

namespace ferry {
namespace {

namespace fs = std::filesystem;

class Cache : public testing::Test {
 protected:
  const test::Scratch root;
  const test::Variable chosen{"FERRY_CACHE_DIR", root.path("")};
  const DiskCache cache{"section"};
  const CacheKey key = CacheKey().add("key");
  const std::string entry = "section/" + key.hex();
};

TEST(CacheKey, KeepsItsPartsApart) {
  EXPECT_NE(CacheKey().add("ab").add("c").hex(), CacheKey().add("a").add("bc").hex());
  EXPECT_NE(CacheKey().add("a").hex(), CacheKey().add("a").add("").hex());
}

TEST_F(Cache, MissesWhateverIsDamaged) {
  cache.store(key, "some value");
  const std::string sound = root.read(entry);
  for (std::size_t i = 0; i < sound.size(); ++i) {
    std::string flipped = sound;
    flipped[i] ^= 1;
    for (const std::string& damaged : {flipped, sound.substr(0, i), sound + flipped[i]}) {
      root.write(entry, damaged);
      EXPECT_EQ(cache.find(key), std::nullopt) << damaged;
    }
  }
  const CacheKey other = CacheKey().add("other");
  root.write("section/" + other.hex(), sound);
  EXPECT_EQ(cache.find(other), std::nullopt);
  root.write(entry, sound);
  EXPECT_EQ(cache.find(key), "some value");
}

TEST_F(Cache, DropsWhatWasUsedLongestAgoAndNoOtherFile) {
  const test::Variable bound("FERRY_CACHE_MIB", "1");
  const DiskCache small("section");
  root.write("section/notes", std::string(1'000'000, 'x'));
  const auto key_of = [](int number) { return CacheKey().add(std::to_string(number)); };
  for (int i = 0; i < 5; ++i) {
    small.store(key_of(i), std::string(100'000, 'x'));
    fs::last_write_time(root.path("section/" + key_of(i).hex()),
                        fs::file_time_type::clock::now() - std::chrono::hours(10 - i));
  }
  EXPECT_TRUE(small.find(key_of(0)));
  small.store(key_of(5), std::string(100'000, 'x'));
  for (int i = 0; i < 6; ++i) EXPECT_EQ(small.find(key_of(i)).has_value(), i != 1) << i;
  EXPECT_EQ(root.read("section/notes").size(), 1'000'000U);
}

TEST_F(Cache, IsPrivateOrNotUsed) {
  cache.store(key, "value");
  EXPECT_EQ(fs::status(root.path("section")).permissions(), fs::perms::owner_all);
  fs::permissions(root.path("section"), fs::perms::others_write, fs::perm_options::add);
  EXPECT_EQ(DiskCache("section").find(key), std::nullopt);
}

TEST_F(Cache, NeverShowsHalfAnEntry) {
  const std::string value(1 << 18, 'x');
  cache.store(key, value);
  {
    const auto rewrite = [&](const std::stop_token& stop) {
      while (!stop.stop_requested()) cache.store(key, value);
    };
    const std::jthread first(rewrite);
    const std::jthread second(rewrite);
    for (int i = 0; i < 200; ++i) ASSERT_TRUE(cache.find(key) == value);
  }
  EXPECT_THAT(root.files(), testing::ElementsAre(entry));
}

TEST(CacheFolder, FollowsTheConventions) {
  const test::Scratch root;
  const test::Variable unset("FERRY_CACHE_DIR", "");
  const test::Variable home("HOME", root.path("home"));
  for (const auto& [xdg, folder] :
       {std::pair{root.path("xdg"), "xdg/ferry/s"}, {"", "home/.cache/ferry/s"}}) {
    const test::Variable set("XDG_CACHE_HOME", xdg);
    const DiskCache cache("s");
    EXPECT_TRUE(fs::is_directory(root.path(folder))) << folder;
  }
}

TEST(WriteFile, KeepsALinkAndNamesAFailure) {
  const test::Scratch root;
  fs::create_symlink(root.write("real", "old"), root.path("link"));
  write_file(root.path("link"), "new");
  EXPECT_EQ(root.read("real"), "new");
  EXPECT_FAILS(write_file(root.path("absent/file"), ""), system, "absent/file", "No such file");
  EXPECT_FAILS(write_file("/dev/full", "bytes"), system, "No space left");
}

}  // namespace
}  // namespace ferry
