find_package(CLI11 2 REQUIRED)

# Parsing and printing take no time to run, and at -O2 a minute to compile.
get_directory_property(options_above COMPILE_OPTIONS)
add_compile_options($<$<CONFIG:Release>:-O1>)

# What the commands share.
ferry_folder(cli/common USES executor report)
target_include_directories(ferry_cli_common PUBLIC ..)
ferry_folder(cli/workloads USES compare mirror)
target_include_directories(ferry_cli_workloads PUBLIC ..)
ferry_embed(ferry_cli_workloads workloads/workloads.cu)

# A folder for each command, with its options, its work and its printing.
ferry_folder(cli/devices USES cli/common runtime)
ferry_folder(cli/selftest USES cli/devices cli/workloads ops/add ops/permute)
ferry_folder(cli/bench USES cli/common cli/workloads measure ops/add ops/permute)
ferry_folder(cli/run USES cli/common check/oclgrind compiler/driver check sdk/journal)
ferry_folder(cli/check USES cli/run)
ferry_folder(cli/cc USES cli/common compiler/driver)
ferry_folder(cli/exec USES cli/common check compiler/driver sdk/journal)
ferry_folder(cli/compare USES cli/common ndarray)
ferry_folder(cli/launch USES cli/compare launch)
ferry_folder(cli/permute USES cli/common ndarray)
ferry_folder(cli/embed USES cli/common runtime)
ferry_folder(cli/completion USES cli/common)
foreach(timed ferry_cli_bench ferry_cli_workloads)
  set_property(TARGET ${timed} PROPERTY COMPILE_OPTIONS ${options_above})
endforeach()

ferry_targets_of(commands
  cli/bench cli/cc cli/check cli/completion cli/embed cli/exec cli/launch cli/permute cli/selftest)
add_executable(ferry_command main.cpp parser.cpp)
set_target_properties(ferry_command PROPERTIES OUTPUT_NAME ferry EXPORT_NAME command)
target_link_libraries(ferry_command PRIVATE ${commands} CLI11::CLI11)
add_dependencies(ferry_command ferry_sdk)
add_executable(ferry::command ALIAS ferry_command)
