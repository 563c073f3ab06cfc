#include <filesystem>

#include "support/devices.hpp"
#include "support/scratch.hpp"

namespace {

class WithOwnCache : public test::WithKernels {
 protected:
  /// Builds `source`, which defines VALUE, and expects that value and that origin.
  void expect(const char* origin, int value, const std::string& source,
              ferry::CompileOptions options = {}) {
    options.include_dirs = {headers.path("first"), headers.path("second")};
    const ferry::Program program = device.compile(source + R"(
        #include <ferry/kernel.h>
        FERRY_KERNEL void k(FERRY_GLOBAL int* out) { *out = VALUE; })",
                                                  options);
    EXPECT_STREQ(program.from_cache() ? "cached" : "compiled", origin) << "for " << value;
    EXPECT_EQ(result_of(program.kernel("k")), value);
    EXPECT_REFUSED(result_of<float>(program.kernel("k")), "elements of int32");
  }

  const test::Scratch cache;
  const test::Scratch headers;
  const test::Variable chosen{"FERRY_CACHE_DIR", cache.path("")};
};
ON_EVERY_DEVICE(Cache, WithOwnCache);

TEST_P(Cache, IsKeyedBySourceDefinesAndFlags) {
  expect("compiled", 1, "#define VALUE 1");
  expect("compiled", 2, "#define VALUE 2");
  expect("compiled", 3, "", {.defines = {"VALUE=3"}});
  expect("compiled", 4, "", {.flags = {"-DVALUE=4"}});
  expect("compiled", 5, "", {.flags = {"-DVALUE=5"}});
  expect("cached", 1, "#define VALUE 1");
  expect("cached", 3, "", {.defines = {"VALUE=3"}});
  expect("cached", 4, "", {.flags = {"-DVALUE=4"}});
}

TEST_P(Cache, IsKeyedByIncludedFiles) {
  const std::string source = "#include <outer.h>";
  headers.write("second/outer.h", "#include \"inner.h\"");
  headers.write("second/inner.h", "#define VALUE 1");
  expect("compiled", 1, source);
  expect("cached", 1, source);
  headers.write("second/inner.h", "#define VALUE 2");
  expect("compiled", 2, source);
  headers.write("first/outer.h", "#define VALUE 3");
  expect("compiled", 3, source);
}

TEST_P(Cache, SeesAChangeInAHeaderThatOnlyTheHostCompilerFinds) {
  if (device.info().id != "cpu" && device.info().id != "sim")
    GTEST_SKIP() << "it has a compiler of its own";
  const test::Variable search("CPATH", headers.path("third") + ":" + headers.path("fourth"));
  const std::string source = "#include <other.h>";
  const std::string header = headers.write("fourth/other.h", "#define VALUE 1");
  expect("compiled", 1, source);
  expect("cached", 1, source);
  const auto date = std::filesystem::last_write_time(header);
  std::filesystem::last_write_time(headers.write("fourth/other.h", "#define VALUE 2"), date);
  expect("compiled", 2, source);
  headers.write("third/other.h", "#define VALUE 3");
  expect("compiled", 3, source);
}

TEST_P(Cache, LeavesOutWhatItCannotKey) {
  for (const int value : {1, 2}) {
    headers.write("first/value.h", "#define VALUE " + std::to_string(value));
    headers.write("third/other.h", "#define VALUE " + std::to_string(value));
    expect("compiled", value, "#include NAME", {.defines = {"NAME=<value.h>"}});
    expect("compiled", value, "#include <other.h>", {.flags = {"-I" + headers.path("third")}});
  }
}

TEST_P(Cache, TreatsADamagedEntryAsAMissAndMendsIt) {
  expect("compiled", 1, "#define VALUE 1");
  for (const std::string& name : cache.files()) {
    std::string entry = cache.read(name);
    entry[entry.size() / 2] ^= 1;
    cache.write(name, entry);
  }
  expect("compiled", 1, "#define VALUE 1");
  expect("cached", 1, "#define VALUE 1");
}

TEST_P(Cache, IsNotNeeded) {
  const test::Variable unusable("FERRY_CACHE_DIR", cache.write("a file", "") + "/below");
  expect("compiled", 1, "#define VALUE 1");
  expect("compiled", 1, "#define VALUE 1");
}

}  // namespace
