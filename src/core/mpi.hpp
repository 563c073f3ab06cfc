#pragma once

#include <string>
#include <string_view>

// Under mpirun, each process makes a report of its own. Without MPI, these functions return their
// argument unchanged.
namespace ferry {

/// Inserts the rank: "report.json" becomes "report.3.json" on rank 3. Standard output and other
/// devices keep their names.
std::string path_for_rank(const std::string& path);

/// Starts each line with "[rank 3] ", since the lines of all ranks come to one terminal.
std::string with_rank(std::string_view text);

}  // namespace ferry
