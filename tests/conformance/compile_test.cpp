#include <filesystem>

#include "support/devices.hpp"
#include "support/scratch.hpp"

namespace {

ON_EVERY_DEVICE(Compile, test::WithKernels);

const std::string header = "#include <ferry/kernel.h>\n";
const std::string store_value = "FERRY_KERNEL void k(FERRY_GLOBAL int* out) { *out = VALUE; }\n";

TEST_P(Compile, TakesDefines) {
  // T is also a name that a header might carelessly use.
  const ferry::Kernel kernel =
      compile(store_value, {.defines = {"T=int", "ON", "TWICE(x)=(2 * (x))",
                                        "VALUE=(T)(TWICE(20) + ON + sizeof(\" \") / 2)"}});
  EXPECT_EQ(result_of(kernel), 42);
  EXPECT_EQ(result_of(compile(store_value, {.flags = {"-DVALUE=7"}})), 7);
}

TEST_P(Compile, FindsHeadersBesideTheFileAndInFolders) {
  const test::Scratch folder;
  const std::string path = folder.write(
      "my kernels/k.cu", header + "#include \"detail/a.h\"\n#include <c.h>\n" + store_value);
  folder.write("my kernels/detail/a.h", "#include \"../../common/b.h\"\n#define VALUE (B + C)\n");
  folder.write("common/b.h", "#pragma once\n#define B 40\n");
  folder.write("\"odd\" 目录/c.h", "#define C 2\n");
  folder.write("later/c.h", "#define C 100\n");
  const ferry::CompileOptions options{
      .include_dirs = {folder.path("missing"), folder.path("\"odd\" 目录"), folder.path("later")}};
  EXPECT_EQ(result_of(device.compile_file(path, options).kernel("k")), 42);
  EXPECT_EQ(folder.files().size(), 5U) << "nothing is written beside the source";
}

TEST_P(Compile, FindsTheHeaderThatACCompilerWould) {
  namespace fs = std::filesystem;
  const test::Scratch folder;
  const std::string path = folder.write(
      "app/k.cu",
      header + "#include \"common.h\"\n#include \"link/a.h\"\n#include \"here.h\"\n" + store_value);
  folder.write("app/common.h", "#define BESIDE 1");
  folder.write("lib/inner/a.h", "#include \"../common.h\"");
  folder.write("lib/common.h", "#define LINKED 20");
  folder.write("work/common.h", "#error the working directory comes last");
  fs::create_directory_symlink(folder.path("lib/inner"), folder.path("app/link"));

  const fs::path before = fs::current_path();
  fs::current_path(folder.path("work"));
  for (const int base : {300, 400}) {
    folder.write("work/here.h", "#define VALUE BESIDE + LINKED + " + std::to_string(base));
    EXPECT_EQ(result_of(device.compile_file(path).kernel("k")), base + 21);
  }
  fs::current_path(before);
}

std::string utf16(std::string_view ascii) {
  std::string bytes = "\xFF\xFE";
  for (const char c : ascii) bytes += {c, '\0'};
  return bytes;
}

TEST_P(Compile, TakesFilesAsWindowsSavesThem) {
  const test::Scratch folder;
  folder.write("wide.h", utf16("#define VALUE \\\r\n  (BASE + __LINE__)\r\n"));
  folder.write("marked.h", "\xEF\xBB\xBF#define BASE 100 // \xD6\xD0\xCE\xC4, in GBK");
  const std::string path = folder.write(
      "k.cu",
      utf16("#include <ferry/kernel.h>\r\n#include \"wide.h\"\r\n#include \"marked.h\"\r\n" +
            store_value));
  EXPECT_EQ(result_of(device.compile_file(path).kernel("k")), 104);
}

TEST_P(Compile, TakesTextPastedFromAWebPage) {
  EXPECT_EQ(result_of(compile("#define\u00A0VALUE\u00A07\u200B\n\u3000" + store_value)), 7);
  EXPECT_FAILS(compile("// 注释，好\n#define VALUE 1\nFERRY_KERNEL void k() { int x = 1；}"),
               compile, "source:4: ；", "type ; instead");
}

/// NVRTC writes file(line), and the others file:line:column.
std::string place(const ferry::DeviceInfo& info, const std::string& file, int line) {
  const std::string number = std::to_string(line);
  return file + (info.backend == "cuda" ? "(" + number + ")" : ":" + number + ":");
}

TEST_P(Compile, ShowsAnErrorAtTheUsersFileAndLine) {
  const test::Scratch folder;
  const std::string path = folder.write("my k.cu", header + "\n" + store_value);
  EXPECT_FAILS(device.compile_file(path, {.defines = {"A", "B"}}), compile, place(info, path, 3),
               "VALUE");
  EXPECT_FAILS(compile(store_value, {.name = "pasted"}), compile, place(info, "pasted", 2));

  const std::string broken = folder.write("broken.h", "\n\n\nno_such_type x;\n");
  EXPECT_FAILS(compile("#include \"broken.h\"", {.include_dirs = {folder.path("")}}), compile,
               place(info, broken, 4), "no_such_type");
  // For want of a header, CUDA would try nvcc, which has another way to write a place.
  const test::Variable no_nvcc("FERRY_NVCC", "absent");
  EXPECT_FAILS(compile("#include \"absent.h\""), compile, place(info, "source", 2), "absent.h");
}

TEST_P(Compile, KeepsWarnings) {
  EXPECT_SAYS(
      device.compile(header + "#warning mind the gap\n#define VALUE 1\n" + store_value).log(),
      "mind the gap");
}

TEST_P(Compile, RefusesBadInput) {
  const test::Scratch folder;
  EXPECT_REFUSED(device.compile_file(folder.path("absent.cu")), "absent.cu", "No such file");
  EXPECT_REFUSED(device.compile_file(folder.path("")), "Is a directory");
  EXPECT_REFUSED(device.compile_file("/dev/zero"), "over the limit of 64 MiB");
  EXPECT_REFUSED(device.compile_file(folder.write("a.out", std::string("ELF\0\0\1", 6))),
                 "not source text");
  EXPECT_REFUSED(compile("", {.defines = {"A=1\n#error"}}), "own line");
  EXPECT_FAILS(compile("", {.flags = {"--no-such-flag"}}), compile, "no-such-flag");
}

TEST_P(Compile, ListsTheKernelsWhenANameIsWrong) {
  const ferry::Program program = device.compile(header + R"(
      FERRY_FUNCTION int helper() { return 1; }
      FERRY_KERNEL void scale(FERRY_GLOBAL float* x, int n) { x[n] = helper(); }
      FERRY_KERNEL void nothing() {})");
  EXPECT_THAT(program.kernel_names(), testing::ElementsAre("nothing", "scale"));
  EXPECT_EQ(program.kernel("scale").name(), "scale");
  EXPECT_SAYS(program.kernel("scale").signature(), "scale(float*", ", int");
  program.kernel("nothing").launch(ferry::Grid::of(1, 1));
  EXPECT_REFUSED(program.kernel("scael"), "no kernel scael", "nothing, scale");
  EXPECT_REFUSED(program.kernel("helper"), "no kernel helper");
  EXPECT_REFUSED(program.kernel("scale\n#error"), "not the name of a kernel");
  EXPECT_REFUSED(program.kernel(""), "not the name of a kernel");
  EXPECT_REFUSED(compile("// nothing here"), "has no kernels");
}

}  // namespace
