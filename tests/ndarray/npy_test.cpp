#include "ndarray/npy.hpp"

#include <sys/stat.h>

#include <thread>

#include "ndarray/permute_file.hpp"
#include "support/data.hpp"
#include "support/expect.hpp"
#include "support/scratch.hpp"

namespace ferry {
namespace {

using namespace std::string_literals;

std::string dictionary(const std::string& type, const std::string& shape,
                       const std::string& fortran = "False") {
  return "{'descr': " + type + ", 'fortran_order': " + fortran + ", 'shape': " + shape + ", }";
}

std::string file_of(const std::string& header, const std::string& data, char version = 1) {
  std::string length(version == 1 ? 2 : 4, '\0');
  length[0] = static_cast<char>(header.size());
  return "\x93NUMPY"s + version + '\0' + length + header + data;
}

TEST(Npy, WritesTheHeaderThatNumPyDoes) {
  const auto padded = [](const std::string& text) {
    return text + std::string(117 - text.size(), ' ') + '\n';
  };
  EXPECT_EQ(format_npy_header({"<f4", 4, {3, 4}}),
            file_of(padded(dictionary("'<f4'", "(3, 4)")), ""));
  EXPECT_EQ(format_npy_header({"|b1", 1, {7}}), file_of(padded(dictionary("'|b1'", "(7,)")), ""));
  EXPECT_EQ(format_npy_header({">c16", 16}), file_of(padded(dictionary("'>c16'", "()")), ""));
}

TEST(Npy, ReadsHeadersAsOtherProgramsWriteThem) {
  for (const char* text : {"{'descr': '<u2', 'fortran_order': True, 'shape': (3, 4), }   \n",
                           R"({"shape":(3,4,),"fortran_order":True,"descr":"=u2"})",
                           "{u'descr': u'u2',\r\n\t'fortran_order' : True, 'shape': (3L, 4L)}"}) {
    const NpyHeader header = parse_npy_header(text);
    EXPECT_EQ(header.type, "<u2") << text;
    EXPECT_EQ(header.shape, (Shape{3, 4}));
    EXPECT_TRUE(header.is_fortran_order);
  }
}

TEST(Npy, KnowsTheSizeOfEachType) {
  const auto describe = [](const std::string& type) {
    const NpyHeader header = parse_npy_header(dictionary("'" + type + "'", "()"));
    return header.type + " " + std::to_string(header.element_bytes);
  };
  EXPECT_EQ(describe("?"), "|b1 1");
  EXPECT_EQ(describe("<i1"), "|i1 1");
  EXPECT_EQ(describe(">f2"), ">f2 2");
  EXPECT_EQ(describe("<c32"), "<c32 32");
  EXPECT_EQ(describe("<U5"), "<U5 20");
  EXPECT_EQ(describe("<V2"), "|V2 2");
  EXPECT_EQ(describe(">M8[25us]"), ">M8[25us] 8");
  for (const char* type :
       {"", "<", "<f", "<f3", "<i4x", "<f4[s]", "<M8[\"]", "<x4", "<U99999999999"}) {
    EXPECT_FAILS(describe(type), unsupported, "none that Ferry reads") << type;
  }
}

TEST(Npy, ReadsADamagedHeaderOrRefusesIt) {
  test::Random random(3);
  int refused = 0;
  for (int round = 0; round < 3000; ++round) {
    std::string text = dictionary("'<M8[s]'", "(3, 40)");
    text.replace(random.between(0, text.size()), random.between(0, 3), random.between(0, 2),
                 static_cast<char>(random.between(0, 255)));
    try {
      const std::string written = format_npy_header(parse_npy_header(text));
      EXPECT_EQ(format_npy_header(parse_npy_header(written.substr(10))), written);
    } catch (const Error&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 2000);
}

class NpyFiles : public testing::Test {
 protected:
  NpyArray read(const std::string& bytes) const { return read_npy(folder.write("in.npy", bytes)); }

  std::string permuted_data(const std::string& bytes, const std::optional<Axes>& axes) const {
    permute_file(Device::open("cpu"), folder.write("in.npy", bytes), folder.path("out.npy"), axes);
    const std::string out = folder.read("out.npy");
    return out.substr(out.find('\n') + 1);
  }

  test::Scratch folder;
  const std::string matrix = dictionary("'|u1'", "(2, 3)");
};

TEST_F(NpyFiles, ComeInThreeVersionsAndTwoOrders) {
  for (const char version : {'\1', '\2', '\3'})
    EXPECT_EQ(permuted_data(file_of(matrix, "abcdef", version), {}), "adbecf");
  const std::string fortran = file_of(dictionary("'|u1'", "(2, 3, 2)", "True"), "agciekbhdjfl");
  EXPECT_EQ(permuted_data(fortran, Axes{0, 1, 2}), "abcdefghijkl");
  EXPECT_EQ(permuted_data(fortran, Axes{1, -1, 0}), "agbhcidjekfl");
}

TEST_F(NpyFiles, MayHoldAScalarOrNothing) {
  EXPECT_EQ(permuted_data(file_of(dictionary("'>i2'", "()"), "ab"), {}), "ab");
  EXPECT_EQ(permuted_data(file_of(dictionary("'<f8'", "(5, 0)"), ""), {}), "");
  EXPECT_SAYS(folder.read("out.npy"), "(0, 5)");
}

TEST_F(NpyFiles, AreRefusedWithTheCause) {
  const std::string whole = file_of(matrix, "abcdef");
  for (std::size_t size = 1; size < whole.size(); ++size)
    EXPECT_REFUSED(read(whole.substr(0, size)), "in.npy", "truncated");
  EXPECT_REFUSED(read(file_of(dictionary("'<f8'", "(1000000, 1000000)"), "ab")),
                 "8,000,000,000,000 bytes, and it has 2");
  EXPECT_REFUSED(read(file_of(dictionary("'<f8'", "(4294967296, 4294967295)"), "")), "overflows");
  EXPECT_REFUSED(read(file_of(dictionary("'<f8'", "(-1,)"), "")), "damaged", "an extent");
  EXPECT_REFUSED(read(file_of(dictionary("'<f8'", "(1,1,1,1,1,1,1,1,1,1,1,1,1)"), "")),
                 "at most 12 axes");
  EXPECT_REFUSED(read(file_of("{'shape': ()}", "")), "lacks descr, fortran_order");
  EXPECT_FAILS(read(file_of(dictionary("'|O'", "(1,)"), "")), unsupported, "pickled");
  EXPECT_FAILS(read(file_of(dictionary("[('x', '<f4')]", "(1,)"), "")), unsupported, "structured");
  EXPECT_FAILS(read(file_of(matrix, "abcdef", 4)), unsupported, "version is 4.0");
  EXPECT_REFUSED(read("\x93NUMPY\2\0\xff\xff\xff\xff"s), "over the limit");
  EXPECT_REFUSED(read(""), "empty");
  EXPECT_REFUSED(read("PK\3\4..."), ".npz");
  EXPECT_REFUSED(read("1,2,3\n4,5,6\n"), "no .npy file");
  EXPECT_REFUSED(read_npy(folder.path("")), "Is a directory");
}

TEST_F(NpyFiles, MayComeThroughAPipe) {
  ASSERT_EQ(mkfifo(folder.path("pipe").c_str(), 0600), 0);
  const auto through_pipe = [&](const std::string& bytes) {
    const std::jthread writer([&] { folder.write("pipe", bytes); });
    return read_npy(folder.path("pipe"));
  };
  EXPECT_EQ(through_pipe(file_of(matrix, "abcdef")).data.back(), std::byte{'f'});
  EXPECT_REFUSED(through_pipe(file_of(matrix, "abc")), "truncated", "it has 3");
}

TEST_F(NpyFiles, AreNotReplacedIfThatWouldLoseASecondArray) {
  const std::string both = file_of(matrix, "abcdef") + file_of(matrix, "ghijkl");
  EXPECT_EQ(permuted_data(both, {}), "adbecf");
  const std::string path = folder.path("in.npy");
  EXPECT_REFUSED(permute_file(Device::open("cpu"), path, path, {}), "would lose");
  EXPECT_EQ(folder.read("in.npy"), both);
}

TEST(AxesText, MayHaveSpacesAndBrackets) {
  for (const char* text : {"0,-1,1", " 0, -1, 1 ", "(0, -1, 1,)", "[0,-1,1]"})
    EXPECT_EQ(parse_axes(text), (Axes{0, -1, 1}));
  EXPECT_EQ(parse_axes("()"), Axes{});
  for (const char* text : {"0,,1", "0 1", "0,x", "1.0", "(0,1", "99999999999999999999"}) {
    EXPECT_REFUSED(parse_axes(text), "no number of an axis") << text;
  }
}

}  // namespace
}  // namespace ferry
