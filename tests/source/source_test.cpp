#include <random>

#include "backends/opencl/log.hpp"
#include "core/unicode.hpp"
#include "source/directives.hpp"
#include "source/encoding.hpp"
#include "source/pasted.hpp"
#include "source/unit.hpp"
#include "support/expect.hpp"
#include "support/scratch.hpp"

namespace ferry::source {
namespace {

using std::string_view_literals::operator""sv;
using testing::ElementsAre;

TEST(Decode, GivesTheSameTextHoweverItWasSaved) {
  for (const std::string_view saved :
       {"a\n中\n"sv, "a\n中"sv, "a\r\n中\r\n"sv, "a\r中\r"sv, "a\r\r\n中\r\r\n"sv,
        "\xEF\xBB\xBF"
        "a\n中"sv,
        "a\n中\n\x1A"sv, "a\n中\0"sv,
        "\xFF\xFE"
        "a\0\r\0\n\0\x2D\x4E"sv,
        "\xFE\xFF\0a\0\n\x4E\x2D"sv, "\xFF\xFE\0\0a\0\0\0\n\0\0\0\x2D\x4E\0\0"sv}) {
    EXPECT_EQ(decode(saved, "k.cu"), "a\n中\n") << testing::PrintToString(saved);
  }
}

TEST(Unit, SpellsEachLaunchPlainly) {
  EXPECT_EQ(with_plain_launches("k<<<{2, 2}, {f({1})}>>>({3});"),
            "k<<<dim3{2, 2}, dim3{f({1})}>>>({3});");
  EXPECT_EQ(with_plain_launches("k << <1, f<g<int> >(2) >> > (x);"),
            "k <<< 1, f<g<int> >(2) >>>  (x);");
  for (const std::string other :
       {"a<b<c<int> > >(x);", "operator<< <T>(a<b<c<d> > >());", "\"k << <1, 1>> >()\""})
    EXPECT_EQ(with_plain_launches(other), other);
}

TEST(Unit, KeepsEveryByteOfALiteral) {
  std::mt19937 random(5);
  for (int round = 0; round < 500; ++round) {
    std::string literal = "\"";
    for (auto left = random() % 9; left > 0; --left)
      literal += random() % 4 == 0 ? "\u00A0" : std::string(1, static_cast<char>(random() | 0x80));
    const Unit unit(std::string("f(\u00A0").append(literal).append("\"); // ").append(literal),
                    "k.cu", {}, {}, {});
    ASSERT_THAT(unit.text(), testing::HasSubstr("f( " + literal + "\");"));
  }
}

TEST(Printable, LeavesTextAloneAndNothingElse) {
  EXPECT_EQ(printable("a\t\"\\ 中\u00A0\n"), "a\t\"\\ 中\u00A0\n");
  EXPECT_EQ(printable("\x1B[2J\r\x7F\u009B\0."sv), " [2J    .");
  EXPECT_EQ(printable("caf\xE9 \x9B"), "caf\uFFFD \uFFFD");
}

TEST(Decode, RefusesWhatIsNotText) {
  EXPECT_REFUSED(decode("int\0x;"sv, "k.cu"), "k.cu", "byte 3 is NUL");
  EXPECT_REFUSED(decode("\xFF\xFE"
                        "a\0b"sv,
                        "k.cu"),
                 "UTF-16", "damaged");
  EXPECT_REFUSED(decode("a\0b\0"sv, "k.cu"), "byte 1 is NUL", "byte-order mark");
}

TEST(FindIncludes, SeesEverySpellingAndNoLookalike) {
  const Includes includes = find_includes(
      "#include <a.h>\n  #  include\"b c.h\"\n/* */ # /* */ include /* */ <c.h>\n#include \\\n "
      "<d.h>\n"
      "#if __has_include (<e.h>)\n// #include <no.h>\nputs(\"#include <no.h>\");\n#\n"
      "#define included 1\n#if defined(__has_include)\n");
  std::vector<std::string> names;
  for (const Include& include : includes.found) names.push_back(include.name);
  EXPECT_THAT(names, ElementsAre("a.h", "b c.h", "c.h", "d.h", "e.h"));
  EXPECT_FALSE(includes.computed);
  for (const char* text : {"#include HEADER", "#if __has_include(HEADER)", "#include_next <a.h>",
                           "#inc\\\nlude <a.h>", "#include <a\\\n.h>", "#include"}) {
    EXPECT_TRUE(find_includes(text).computed) << text;
  }
}

TEST(Directives, KeepAUsersTextOnItsOwnLine) {
  EXPECT_EQ(line_directive("a\"\\\n#error"), R"(#line 1 "a\"\\\012#error")"
                                             "\n");
  EXPECT_EQ(define_directive("A"), "#define A 1\n");
  EXPECT_EQ(define_directive("F(x)=x == 1 /* one */"), "#define F(x) x == 1 /* one */\n");
  for (const char* definition :
       {"A=1\n", "A=1\r2", "A=1\\", "A=1\\ ", "A=/* open", "A=/*/", "A(\n)=1"}) {
    EXPECT_REFUSED(define_directive(definition), "own line") << definition;
  }
  for (const char* definition : {"", "=1", "1A", "A B", "A-B=1"}) {
    EXPECT_REFUSED(define_directive(definition), "not NAME") << definition;
  }
  EXPECT_REFUSED(define_directive("-DA=1"), "Leave out the -D");
}

TEST(OpenClLog, GetsTheUsersLinesWhereTheDriverIgnoresThem) {
  const test::Scratch folder;
  const std::string header = folder.write("a \"b\".h", "");
  const Unit unit = Unit::from_file(folder.write("k.cl", "#include <a \"b\".h>"), {}, {"A", "B"});
  const TemporaryFolder scratch;
  const backend::Source source{unit.name(), unit.text(), unit.write_headers(scratch)};
  EXPECT_EQ(
      backend::opencl::with_users_lines(
          "In file included from <kernel>:4:\n" + source.include_dirs[0] +
              "/ferry-header-1.h:8:2: error: x\n\n<kernel>:2:9: in a define\nother.h:5:1: note",
          source),
      "In file included from " + unit.name() + ":1:\n" + header +
          ":7:2: error: x\n\n<kernel>:2:9: in a define\nother.h:5:1: note");
}

std::string key_of(const std::string& path) {
  return Unit::from_file(path, {}, {}).key().value_or(CacheKey()).hex();
}

TEST(Unit, FollowsCyclesAndAbsolutePaths) {
  const test::Scratch folder;
  const std::string path = folder.write("src/k.cu", "#include \"a.h\"");
  folder.write("src/a.h",
               "#include \"../src/a.h\"\n#include \"" + folder.write("far.h", "1") + "\"");
  const std::string before = key_of(path);
  EXPECT_EQ(key_of(path), before);
  folder.write("far.h", "2");
  EXPECT_NE(key_of(path), before);
}

TEST(Unit, NoticesAHeaderThatAppears) {
  const test::Scratch folder;
  const std::string path = folder.write("k.cu", "#if __has_include(\"extra.h\")\n#endif");
  const std::string before = key_of(path);
  folder.write("extra.h", "");
  EXPECT_NE(key_of(path), before);
}

TEST(Unit, HasNoKeyIfItReadsTheClock) {
  EXPECT_FALSE(Unit("const char* day = __DATE__;", "k.cl", {}, {}, {}).key());
  EXPECT_FALSE(Unit("", "k.cl", {}, {}, {}).key({"-DNOW=__TIME__"}));
}

TEST(Unit, GivesTheCompilerTheHeadersAsTheyWereWhenKeyed) {
  const test::Scratch folder;
  folder.write("a.h", "old");
  const Unit unit = Unit::from_file(folder.write("k.cu", "#include \"a.h\""), {}, {});
  folder.write("a.h", "new");
  const TemporaryFolder scratch;
  EXPECT_THAT(read_file(unit.write_headers(scratch).front() + "/ferry-header-1.h", 1000),
              testing::EndsWith("\nold\n"));
}

}  // namespace
}  // namespace ferry::source
