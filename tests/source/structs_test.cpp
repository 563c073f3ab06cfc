#include "source/structs.hpp"

#include <gmock/gmock.h>

namespace ferry::source {
namespace {

/// "struct a::Mesh: count *points", where a star marks what holds a pointer.
std::vector<std::string> structs_in(std::string_view text) {
  std::vector<std::string> lines;
  for (const auto& [name, spelling, members] : find_structs(Unit(text, "source", {}, {}, {}))) {
    std::string& line = lines.emplace_back(spelling + ":");
    for (const auto& member : members) line += (member.holds_pointer ? " *" : " ") + member.name;
  }
  return lines;
}

TEST(Structs, AreFoundWithTheirDataMembers) {
  EXPECT_THAT(structs_in(R"(
    #define HIDDEN struct Hidden { \
      int a; };
    template <class T> struct Box { T* inside; };
    __device__ struct Vec twice(int x) { struct Local { int a; }; return {}; }
    enum class Colour { red };
    namespace a::b { extern "C" {
    struct alignas(16) Mesh final : Base {
      Mesh(int n) : count(n) {}
      __device__ float area() const { return 0; }
      void (*callback)(int);
      static const int most = 3;
      unsigned flags : 2;
      int count = size(2, 3), *counts, grid[2][most];
      Pair<int, float*> pair{1, nullptr};
      FERRY_POINTER(float) points;
      enum Kind { flat };
     private:
      float* secret;
    }; } }
    class Scene { int hidden; public: a::b::Mesh mesh; float time; };
    typedef struct { float x; } Point, *Points;
    typedef struct Scene World;
    using Place = Point;)"),
              testing::ElementsAre("struct a::b::Mesh: count *counts grid pair *points *secret",
                                   "struct Scene: hidden *mesh time", "Point: x",
                                   "World: hidden *mesh time", "Place: x"));
}

}  // namespace
}  // namespace ferry::source
