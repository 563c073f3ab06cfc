find_package(CLI11 2 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)

add_executable(ferry_command
  arguments.cpp bench.cpp color.cpp compare.cpp completion.cpp devices.cpp launch.cpp main.cpp
  output.cpp permute.cpp reports.cpp run.cpp selftest.cpp)
set_target_properties(ferry_command PROPERTIES OUTPUT_NAME ferry)
target_link_libraries(ferry_command PRIVATE ferry_internal CLI11::CLI11 nlohmann_json::nlohmann_json)
