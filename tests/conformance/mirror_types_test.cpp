// Each way in which a type can hold its data.
#include <array>
#include <string>

#include "support/devices.hpp"
#include "support/shared_source.hpp"

namespace {

// clang-format off
// NOLINTBEGIN(modernize-avoid-c-arrays, modernize-use-using)
SHARED_SOURCE(declarations,
  struct Bag { int id; FERRY_ARRAY(int) items; };
  typedef FERRY_ARRAY(int) Row;
  struct Sparse { FERRY_POINTER(int) starts; FERRY_POINTER(int) values; int rows; };
  struct Table { FERRY_POINTER(FERRY_POINTER(int)) rows; FERRY_POINTER(int) lengths; int height; };
  struct Cursor { FERRY_POINTER(int) begin; FERRY_POINTER(int) next; FERRY_POINTER(int) end; };
  struct Link { FERRY_POINTER(struct Link) next; long value; };
  struct Pool { FERRY_POINTER(struct Link) links; int size; int capacity; };
);
// clang-format on

struct alignas(128) Aligned {
  int value;
};

struct Base {
  char* text;
};

struct Assorted : Base {
  void* bytes;
  std::array<Aligned*, 2> planes[2];
  std::uint8_t sizes[4];
  std::string label;
  int* foreign;
};
// NOLINTEND(modernize-avoid-c-arrays, modernize-use-using)

struct Twice {
  int* data;
};

constexpr auto kernels = R"(
  FERRY_KERNEL void append(FERRY_GLOBAL struct Bag* bag) {
    const ferry_u32 index = ferry_claim(bag->items);
    if (index < bag->items.capacity) ferry_follow(int, bag, bag->items.data)[index] = bag->id;
  }
  FERRY_KERNEL void add_size(FERRY_GLOBAL Row* rows) {
    const Row row = rows[ferry_global_index(0)];
    for (ferry_u64 i = 0; i < row.size; ++i) ferry_follow(int, rows, row.data)[i] += row.size;
  }
  FERRY_KERNEL void alias(FERRY_GLOBAL Row* rows) { rows[1].data = rows[0].data; }
  FERRY_KERNEL void grow(FERRY_GLOBAL struct Sparse* sparse, int by) {
    ferry_follow(int, sparse, sparse->starts)[sparse->rows] += by;
    ferry_follow(int, sparse, sparse->values)[2] = 0;
  }
  FERRY_KERNEL void forget(FERRY_GLOBAL struct Sparse* sparse) { sparse->starts = 0; }
  FERRY_KERNEL void swap_rows(FERRY_GLOBAL struct Table* table) {
    typedef FERRY_POINTER(int) Pointer;
    FERRY_GLOBAL Pointer* rows = ferry_follow(Pointer, table, table->rows);
    FERRY_GLOBAL int* lengths = ferry_follow(int, table, table->lengths);
    const Pointer row = rows[0];
    const int length = lengths[0];
    rows[0] = rows[1], lengths[0] = lengths[1];
    rows[1] = row, lengths[1] = length;
    ferry_follow(int, table, row)[length - 1] = 0;
  }
  FERRY_KERNEL void drain(FERRY_GLOBAL struct Cursor* cursor) {
    FERRY_GLOBAL int* next = ferry_follow(int, cursor, cursor->next);
    for (; next != ferry_follow(int, cursor, cursor->end); ++next) *next = 0;
    cursor->next = ferry_link(cursor, next);
  }
  FERRY_KERNEL void number(FERRY_GLOBAL struct Link* head) {
    long count = 0;
    for (FERRY_GLOBAL struct Link* at = head; at; at = ferry_follow(struct Link, head, at->next)) at->value += count++;
  }
  FERRY_KERNEL void extend(FERRY_GLOBAL struct Pool* pool) {
    FERRY_GLOBAL struct Link* added = ferry_follow(struct Link, pool, pool->links) + pool->size++;
    added->next = ferry_link(pool, added - 1);
    added->value = ferry_follow(struct Link, pool, added[-1].next)->value + added[-1].value;
  }
)";

}  // namespace

// clang-format off
template <> inline constexpr auto ferry::pointers<Bag> = describe(many(&Bag::items));
template <> inline constexpr auto ferry::pointers<Sparse> = describe(
    many(&Sparse::starts, [](const Sparse& sparse) { return sparse.rows + 1; }),
    many(&Sparse::values, [](const Sparse& sparse) { return sparse.starts[sparse.rows]; }));
template <> inline constexpr auto ferry::pointers<Table> = describe(
    many(&Table::rows, &Table::height).each(&Table::lengths), many(&Table::lengths, &Table::height));
template <> inline constexpr auto ferry::pointers<Cursor> = describe(
    many(&Cursor::begin, [](const Cursor& cursor) { return cursor.end - cursor.begin; }),
    many(&Cursor::next, 0), many(&Cursor::end, 0));
template <> inline constexpr auto ferry::pointers<Link> = describe(one(&Link::next));
template <> inline constexpr auto ferry::pointers<Pool> = describe(many(&Pool::links, &Pool::capacity));
template <> inline constexpr auto ferry::pointers<Assorted> = describe(
    many(&Assorted::text, 4), many(&Assorted::bytes, 3), many(&Assorted::planes, &Assorted::sizes),
    opaque(&Assorted::label), opaque(&Assorted::foreign));
template <> inline constexpr auto ferry::pointers<Twice> = describe(one(&Twice::data), many(&Twice::data, 2));
// clang-format on

namespace {

using testing::ElementsAre;
using Ints = std::vector<int>;

class WithTypes : public test::WithSomeKernels {
 protected:
  void run(const char* name, std::size_t threads, auto&&... arguments) const {
    need_kernels();
    device.compile(std::string(declarations) + kernels)
        .kernel(name)
        .launch(ferry::Grid::of(threads, 1), arguments...);
  }
};

ON_EVERY_DEVICE(MirrorOf, WithTypes);

TEST_P(MirrorOf, VectorsOfVectors) {
  std::vector<Ints> rows{{1, 2}, {}, {3, 4, 5}};
  ferry::Mirror mirror(device, rows);
  run("add_size", mirror.size(), mirror);
  mirror.pull();
  EXPECT_THAT(rows, ElementsAre(Ints{3, 4}, Ints{}, Ints{6, 7, 8}));
  EXPECT_EQ(mirror.view(rows[2]).download(), rows[2]);

  run("alias", 1, mirror);
  EXPECT_REFUSED(mirror.pull(), "rows[1] is a std::vector");
  rows[2].pop_back();
  EXPECT_REFUSED(mirror.push(), "rows[2] had 3 elements and has 2");
}

TEST_P(MirrorOf, VectorsThatACudaKernelIndexes) {
  if (info.language != ferry::Language::cuda) GTEST_SKIP() << "OpenCL C has no operators";
  std::vector<std::vector<Ints>> cube{{{1}, {2, 3}}, {{4}}};
  ferry::Mirror mirror(device, cube);
  compile(R"(__global__ void k(const ferry_array<ferry_array<int>>* cube) {
    for (int value : cube[0][1]) cube[1][0][0] += value;
  })")
      .launch(ferry::Grid::of(1, 1), mirror);
  mirror.pull();
  EXPECT_EQ(cube[1][0][0], 9);
}

TEST_P(MirrorOf, ConstVectorsAndEmptyOnes) {
  const std::vector<Ints> rows{{1, 2}};
  ferry::Mirror mirror(device, rows);
  run("add_size", 1, mirror);
  mirror.pull();
  EXPECT_THAT(rows, ElementsAre(Ints{1, 2}));

  std::vector<Ints> none;
  ferry::Mirror empty(device, none);
  run("add_size", empty.size(), empty);
  empty.push();
  empty.pull();
}

TEST_P(MirrorOf, AnArrayThatBothSidesAppendTo) {
  Bag bag{7, {1, 2}};
  bag.items.reserve(6);
  ferry::Mirror mirror(device, bag);
  run("append", 2, mirror);
  mirror.pull(bag.items);
  bag.items.push_back(9);
  mirror.push();
  run("append", 1, mirror);
  mirror.pull();
  EXPECT_THAT(bag.items, ElementsAre(1, 2, 7, 7, 9, 7));

  run("append", 2, mirror);
  EXPECT_REFUSED(mirror.pull(), "bag.items has a size of 8, over its capacity of 6");
  EXPECT_EQ(bag.items.size(), 6U);
  bag.items.push_back(0);
  EXPECT_REFUSED(mirror.push(), "bag.items points to memory that was not mirrored");
}

TEST_P(MirrorOf, ArraysThatKeepTheirElements) {
  ferry::Array<Row> rows{{1}, {2}};
  ferry::Mirror mirror(device, rows);
  run("alias", 1, mirror);
  EXPECT_REFUSED(mirror.pull(), "rows[1] owns its elements");
}

TEST_P(MirrorOf, ACountThatLiesBehindAPointer) {
  Ints starts{0, 1, 3};
  Ints values{5, 6, 7};
  Sparse sparse{starts.data(), values.data(), 2};
  ferry::Mirror mirror(device, sparse);
  run("grow", 1, mirror, 1);
  EXPECT_REFUSED(mirror.pull(), "sparse.values has 4 elements, where 3 were mirrored");
  EXPECT_THAT(values, ElementsAre(5, 6, 7));
  run("grow", 1, mirror, -2);
  mirror.pull();
  EXPECT_THAT(starts, ElementsAre(0, 1, 2));
  EXPECT_THAT(values, ElementsAre(5, 6, 0));
}

TEST_P(MirrorOf, ACountThatLiesBehindAPointerWhichComesBackNull) {
  Ints starts{0, 1};
  Sparse sparse{starts.data(), starts.data(), 1};
  ferry::Mirror mirror(device, sparse);
  run("forget", 1, mirror);
  EXPECT_REFUSED(mirror.pull(), "sparse.starts is null");
}

TEST_P(MirrorOf, PointersToPointers) {
  Ints first{1, 2, 3};
  Ints second{4};
  std::array rows{first.data(), second.data()};
  Ints lengths{3, 1};
  Table table{rows.data(), lengths.data(), 2};
  ferry::Mirror mirror(device, table);
  run("swap_rows", 1, mirror);
  mirror.pull();
  EXPECT_THAT(rows, ElementsAre(second.data(), first.data()));
  EXPECT_THAT(first, ElementsAre(1, 2, 0));
  lengths[1] = -1;
  EXPECT_REFUSED(mirror.push(), "table.rows[1] has a negative count");
}

TEST_P(MirrorOf, APointerToAnArraysEndThatIsAlsoTheRootsStart) {
  struct {
    std::array<int, 4> values{1, 2, 3, 4};
    Cursor cursor{values.begin(), &values[1], values.end()};
  } both;
  ferry::Mirror mirror(device, both.cursor);
  run("drain", 1, mirror);
  mirror.pull();
  EXPECT_THAT(both.values, ElementsAre(1, 0, 0, 0));
  EXPECT_EQ(both.cursor.next, both.values.end());
}

TEST_P(MirrorOf, APoolThatBothSidesAddNodesTo) {
  std::vector<Link> links(4);
  links[0] = {links.data(), 1};
  Pool pool{links.data(), 1, 4};
  ferry::Mirror mirror(device, pool);
  run("extend", 1, mirror);
  mirror.pull();
  links[2] = {&links[1], 10};
  ++pool.size;
  mirror.push();
  run("extend", 1, mirror);
  mirror.pull();
  EXPECT_EQ(links[3].next, &links[2]);
  EXPECT_EQ(links[3].value, 12);
}

TEST_P(MirrorOf, AListOfTenMillion) {
  if (info.backend == "sim") GTEST_SKIP() << "it differs from cpu only in its memory";
  std::vector<Link> list(10'000'000);
  for (std::size_t i = 1; i < list.size(); ++i) list[i].next = &list[i - 1];
  ferry::Mirror mirror(device, list.back());
  run("number", 1, mirror);
  mirror.pull();
  long count = std::ssize(list);
  EXPECT_TRUE(std::ranges::all_of(list, [&](const Link& link) { return link.value == --count; }));
  EXPECT_EQ(list[1].next, list.data());
}

TEST_P(MirrorOf, AListThatLostANode) {
  std::vector<std::unique_ptr<Link>> list;
  for (Link* next = nullptr; list.size() < 100; next = list.back().get())
    list.push_back(std::make_unique<Link>(Link{next, 0}));
  ferry::Mirror mirror(device, *list.back());
  list[2]->next = list[0].get();
  list[1] = nullptr;
  EXPECT_REFUSED(mirror.pull(), "link.next.next.next.next.next.next...(86 more steps)....next",
                 "leaves out a part");
}

TEST_P(MirrorOf, BasesBytesAlignedTypesAndWhatIsOpaque) {
  std::array<char, 3> bytes{1, 2, 3};
  std::vector<Aligned> aligned{{1}, {2}, {3}};
  int foreign = 0;
  Assorted assorted{{const_cast<char*>("abc")},
                    bytes.data(),
                    {{nullptr, aligned.data()}, {nullptr, &aligned[1]}},
                    {0, 1, 0, 2},
                    "short",
                    &foreign};
  ferry::Mirror mirror(device, assorted);
  assorted.label.append(100, 'x');
  mirror.view(assorted.bytes).fill(std::byte{9});
  mirror.view(assorted.planes[1][1]).fill({7});
  compile(
      "FERRY_KERNEL void k(FERRY_GLOBAL void* at) { *(FERRY_GLOBAL int*)at = (ferry_u64)at % 128; "
      "}")
      .launch(ferry::Grid::of(1, 1), mirror.view(assorted.planes[0][1]));
  mirror.pull();
  EXPECT_THAT(bytes, ElementsAre(9, 9, 9));
  EXPECT_TRUE(aligned[0].value == 0 && aligned[1].value == 7 && aligned[2].value == 7);
  EXPECT_EQ(assorted.label, "short" + std::string(100, 'x'));
  EXPECT_REFUSED(mirror.view(assorted.foreign), "not a pointer which the Mirror follows");
  assorted.sizes[2] = 1;
  EXPECT_REFUSED(mirror.push(), "assorted.planes[1][0] is null");
}

TEST_P(MirrorOf, AMemberThatIsDescribedTwice) {
  Twice twice{};
  EXPECT_REFUSED(ferry::Mirror(device, twice), "Twice", "the same bytes as data and as data");
}

}  // namespace
