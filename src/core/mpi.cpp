#include "core/mpi.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "core/text.hpp"

namespace ferry {
namespace {

/// Returns the rank that Open MPI, MPICH or another launcher has set, or an empty string.
std::string mpi_rank() {
  for (const char* const name : {"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK"}) {
    std::string rank = environment(name);
    if (!rank.empty() && std::ranges::all_of(rank, is_digit)) return rank;
  }
  return {};
}

}  // namespace

std::string path_for_rank(const std::string& path) {
  const std::string rank = mpi_rank();
  if (rank.empty() || path.empty() || path == "-" || path.starts_with("/dev/")) return path;
  std::filesystem::path own = path;
  return own.replace_extension("." + rank + own.extension().string());
}

std::string with_rank(std::string_view text) {
  const std::string rank = mpi_rank();
  if (rank.empty()) return std::string(text);
  std::string marked;
  for (const std::string& line : split(text, '\n'))
    marked += fmt::format("[rank {}] {}\n", rank, line);
  return marked;
}

}  // namespace ferry
