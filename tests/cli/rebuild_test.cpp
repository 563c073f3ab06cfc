// A program from the cache is the one that a fresh build would give, whatever has changed.
#include <filesystem>

#include "cli/project.hpp"

namespace {

namespace fs = std::filesystem;
using test::Ran;

class Rebuild : public testing::Test, protected test::Project {
 protected:
  /// Leaves the size and the date as they were, as `cp -p` or an unpacked archive may.
  void change_quietly(const std::string& name, const std::string& text) const {
    const fs::file_time_type date = fs::last_write_time(path(name));
    fs::last_write_time(write(name, text), date);
  }

  void make_library(const std::string& name, int value) const {
    write("f.cpp", "int f() { return " + std::to_string(value) + "; }");
    execute(test::on_path("c++"), {"-c", "f.cpp"});
    execute(test::on_path("ar"), {"rcs", name, "f.o"});
  }
};

TEST_F(Rebuild, DoesNotLinkAgainWhatHasNotChanged) {
  const test::Variable cache("FERRY_CACHE_DIR", path("cache"));
  const auto entries_after_a_run = [&] {
    EXPECT_EQ(run_source("int main() { return 3; }").status, 3);
    return std::distance(fs::recursive_directory_iterator(path("cache")), {});
  };
  const auto first = entries_after_a_run();
  EXPECT_GT(first, 0);
  EXPECT_EQ(entries_after_a_run(), first);
}

TEST_F(Rebuild, HappensOnlyWhenSomethingHasChanged) {
  write("value.h", "#define VALUE 1");
  write("main.cu", "#warning built\n#include \"value.h\"\nint main() { return VALUE + MORE; }");
  const auto outcome = [&](const char* define) {
    const Ran ran = run({"main.cu", define});
    return std::pair(ran.status, ran.err.find("built") != std::string::npos);
  };
  EXPECT_EQ(outcome("-DMORE=0"), std::pair(1, true));
  EXPECT_EQ(outcome("-DMORE=0"), std::pair(1, false));
  EXPECT_EQ(outcome("-DMORE=10"), std::pair(11, true));
  write("value.h", "#define VALUE 2");
  EXPECT_EQ(outcome("-DMORE=0"), std::pair(2, true));
}

TEST_F(Rebuild, HappensWhenAHeaderThatOnlyTheCompilerFindsHasChanged) {
  for (const std::string file : {"main.cu", "main.cpp", "main.c"}) {
    write(file, "#warning built\n#include <outer.h>\nint main(void) { return VALUE; }");
    const auto outcome = [&](const std::string& folder) {
      const test::Variable search("CPATH", path(folder));
      const Ran ran = run({file});
      return std::pair(ran.status, ran.err.find("built") != std::string::npos);
    };
    write("a $ #1/outer.h", "#include <inner.h>");
    write("a $ #1/inner.h", "#define VALUE 1");
    write("other/outer.h", "#define VALUE 30");
    EXPECT_EQ(outcome("a $ #1"), std::pair(1, true)) << file;
    EXPECT_EQ(outcome("a $ #1"), std::pair(1, false)) << file;
    write("a $ #1/inner.h", "#define VALUE 2");
    EXPECT_EQ(outcome("a $ #1"), std::pair(2, true)) << file;
    EXPECT_EQ(outcome("other"), std::pair(30, true)) << file;
  }
}

TEST_F(Rebuild, HappensWhenTheCompilerBehindAWrapperChanges) {
  write("main.cpp", "int main() { return VALUE; }");
  const auto script = [&](const std::string& folder, const std::string& text) {
    std::filesystem::permissions(write(folder + "/own++", "#!/bin/sh\n" + text),
                                 std::filesystem::perms::owner_all);
  };
  script("wrapper", R"(PATH=${PATH#*:} exec own++ "$@")");
  for (const std::string value : {"1", "2"}) {
    script(value, "exec c++ -DVALUE=" + value + R"( "$@")");
    const test::Variable search("PATH",
                                path("wrapper") + ":" + path(value) + ":" + std::getenv("PATH"));
    EXPECT_EQ(run({"-ccbin", "own++", "main.cpp"}).status, std::stoi(value));
  }
}

TEST_F(Rebuild, HappensWhenAHeaderChangesQuietlyOrAppears) {
  const test::Variable search("CPATH", path("first") + ":" + path("second"));
  for (const std::string file : {"main.cu", "main.c"}) {
    write(file,
          "#include <value.h>\nint main(void) { return VALUE\n#if __has_include(<more.h>)\n+ 10\n"
          "#endif\n; }");
    write("second/value.h", "#define VALUE 1");
    EXPECT_EQ(run({file}).status, 1);
    change_quietly("second/value.h", "#define VALUE 2");
    EXPECT_EQ(run({file}).status, 2);
    write("first/value.h", "#define VALUE 3");
    EXPECT_EQ(run({file}).status, 3);
    write("first/more.h", "");
    EXPECT_EQ(run({file}).status, 13);
    fs::remove_all(path("first"));
  }
}

TEST_F(Rebuild, HappensWhenAHeaderOfTheDevicesSideAloneChanges) {
  const test::Variable search("CPATH", path("headers"));
  write("main.cu", R"(
      #ifdef __CUDA_ARCH__
      #include <value.h>
      #endif
      __global__ void k() { printf("%d", VALUE); }
      int main() { k<<<1, 1>>>(); cudaDeviceSynchronize(); })");
  for (const std::string value : {"1", "2"}) {
    write("headers/value.h", "#define VALUE " + value);
    EXPECT_EQ(run({"main.cu"}).out, value);
  }
}

TEST_F(Rebuild, HappensWhenWhatTheAssemblerOrTheClockGivesHasChanged) {
  write("blob.cpp", R"(
      asm(".section .rodata\nblob: .inc" "bin \"blob.bin\"\n.text");
      extern "C" const char blob[];
      int main() { return blob[0] - '0'; })");
  write("date.cpp", "int main() { return __DATE__[5] - '0'; }");
  for (const int day : {1, 2}) {
    const test::Variable date("SOURCE_DATE_EPOCH", std::to_string(day * 80'000));
    write("blob.bin", std::to_string(day));
    EXPECT_EQ(run({"blob.cpp"}).status, day);
    EXPECT_EQ(run({"date.cpp"}).status, day);
  }
}

TEST_F(Rebuild, HappensWhenALibraryHasChangedByAnyRoute) {
  write("main.cpp", "int f(); int main() { return f(); }");
  write("options", "-Wl,--whole-archive,libf.a,--no-whole-archive");
  write("script.ld", "INPUT(libf.a)");
  for (const int value : {1, 2}) {
    make_library("libf.a", value);
    for (test::Words route : std::vector<test::Words>{
             {"libf.a"},
             {"-Xcompiler", "f.o"},
             {"-Xcompiler", "@options"},
             {"-Xlinker", "script.ld"},
             {"-Xcompiler", "-Wl,--whole-archive,libf.a,--no-whole-archive"}}) {
      route.insert(route.begin(), "main.cpp");
      EXPECT_EQ(run(route).status, value) << route.back();
    }
  }
}

TEST_F(Rebuild, HappensWhenALibraryOnTheLinkersPathHasChanged) {
  write("main.cpp", "int f(); int main() { return f(); }");
  fs::create_directory(path("lib"));
  const test::Variable search("LIBRARY_PATH", path("lib"));
  for (const int value : {1, 2}) {
    make_library("lib/libpthread.a", value);
    EXPECT_EQ(run({"main.cpp", "-lpthread"}).status, value);
  }
}

TEST_F(Rebuild, HappensWhenAFileOfOptionsHasChanged) {
  write("main.c", "enum E { e }; int main(void) { return sizeof(enum E); }");
  for (const auto& [option, size] : {std::pair{"-fshort-enums", 1}, {"-fno-short-enums", 4}}) {
    write("options", option);
    EXPECT_EQ(run({"main.c", "-Xcompiler", "@options"}).status, size);
  }
}

}  // namespace
