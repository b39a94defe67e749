# One game, built two ways. It needs cargo and the `ramus` command.
cmake_minimum_required(VERSION 3.21)
project(fort LANGUAGES C CXX)
set(CMAKE_CXX_STANDARD 17)

add_subdirectory(../../capi ramus)
find_program(RAMUS ramus REQUIRED)
set(script "${CMAKE_CURRENT_SOURCE_DIR}/../game/sentry.bt")

add_custom_command(OUTPUT sentry.h COMMAND "${RAMUS}" build "${script}" --emit c -o sentry.h DEPENDS "${script}" "${RAMUS}")
get_target_property(target ramus::runtime RAMUS_TARGET)
add_custom_command(OUTPUT sentry.o
    COMMAND "${RAMUS}" build "${script}" --emit object $<$<BOOL:${target}>:--target=${target}> -o sentry.o
    DEPENDS "${script}" "${RAMUS}" COMMAND_EXPAND_LISTS VERBATIM)
add_custom_target(bindings DEPENDS sentry.h)
include_directories("${CMAKE_CURRENT_BINARY_DIR}")

# For development: it compiles the script when it starts.
add_executable(fort_jit fort.cpp)
target_compile_definitions(fort_jit PRIVATE SCRIPT="${script}")
target_link_libraries(fort_jit ramus::ramus)
add_dependencies(fort_jit bindings)

# For shipping: the tree is linked in, beside a runtime that has no compiler.
add_executable(fort_object fort.cpp sentry.o)
target_link_libraries(fort_object ramus::runtime)
add_dependencies(fort_object bindings)
