# Builds the C library with cargo. In a game, add_subdirectory() this folder and link one of:
#
#   ramus::ramus     static, with the compiler and the JIT
#   ramus::runtime   static, without a parser or Cranelift, for object files
#
# On its own, it installs the headers, the static and the shared library, and a pkg-config file.
cmake_minimum_required(VERSION 3.21)
project(ramus LANGUAGES C)

set(RAMUS_CARGO_PROFILE release CACHE STRING "Cargo's profile: release or dev")
set(RAMUS_CARGO_DIR "${CMAKE_CURRENT_BINARY_DIR}/cargo" CACHE PATH "Where cargo builds")
option(RAMUS_LIVE "Build the debugger that `ramus attach` connects to" OFF)
find_program(RAMUS_CARGO cargo HINTS "$ENV{HOME}/.cargo/bin" REQUIRED)
string(REGEX REPLACE "^dev$" debug profile_folder "${RAMUS_CARGO_PROFILE}")

include(target.cmake)
set(cargo "${RAMUS_CARGO}")
if(rust_target)
    # Cargo links the shared library, and builds a dependency's assembly, with the game's C compiler.
    string(MAKE_C_IDENTIFIER "${rust_target}" spelt)
    string(TOUPPER "${spelt}" spelt)
    if(NOT MSVC)
        list(PREPEND cargo "${CMAKE_COMMAND}" -E env
            "CARGO_TARGET_${spelt}_LINKER=${CMAKE_C_COMPILER}" "TARGET_CC=${CMAKE_C_COMPILER}")
    endif()
    set(target_option --target ${rust_target})
    string(PREPEND profile_folder "${rust_target}/")
endif()

if(WIN32)
    set(system_libraries ntdll userenv ws2_32 dbghelp)
    set(shared_files ramus_capi.dll $<IF:$<BOOL:${MINGW}>,libramus_capi.dll.a,ramus_capi.dll.lib>)
else()
    set(system_libraries pthread dl m)
    if(ANDROID)
        list(REMOVE_ITEM system_libraries pthread)
    endif()
    set(shared_files libramus_capi${CMAKE_SHARED_LIBRARY_SUFFIX})
endif()
set(static_file ${CMAKE_STATIC_LIBRARY_PREFIX}ramus_capi${CMAKE_STATIC_LIBRARY_SUFFIX})

# A game needs only the static library, for which cargo needs no linker.
if(PROJECT_IS_TOP_LEVEL)
    set(command build)
else()
    set(command rustc --crate-type staticlib)
endif()
if(RAMUS_LIVE)
    list(APPEND command --features live)
endif()

# Both builds have the same file names, so each has a folder of its own.
function(ramus_library name folder)
    set(archive "${folder}/${profile_folder}/${static_file}")
    add_custom_target(ramus_build_${name}
        COMMAND ${cargo} ${command} --locked --package ramus-capi --profile ${RAMUS_CARGO_PROFILE}
            --target-dir "${folder}" ${target_option} ${ARGN}
        WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
        BYPRODUCTS "${archive}"
        USES_TERMINAL)
    add_library(ramus::${name} STATIC IMPORTED GLOBAL)
    add_dependencies(ramus::${name} ramus_build_${name})
    set_target_properties(ramus::${name} PROPERTIES
        IMPORTED_LOCATION "${archive}"
        RAMUS_TARGET "${rust_target}"
        INTERFACE_INCLUDE_DIRECTORIES "${CMAKE_CURRENT_SOURCE_DIR}/include"
        INTERFACE_LINK_LIBRARIES "${system_libraries}")
endfunction()

ramus_library(ramus "${RAMUS_CARGO_DIR}")
ramus_library(runtime "${RAMUS_CARGO_DIR}/runtime" --no-default-features)

if(PROJECT_IS_TOP_LEVEL)
    add_custom_target(libraries ALL DEPENDS ramus_build_ramus)
    file(STRINGS ../Cargo.toml RAMUS_VERSION REGEX "^version = " LIMIT_COUNT 1)
    string(REGEX MATCH "[0-9.]+" RAMUS_VERSION "${RAMUS_VERSION}")
    list(JOIN system_libraries " -l" RAMUS_SYSTEM_FLAGS)
    string(PREPEND RAMUS_SYSTEM_FLAGS -l)
    configure_file(ramus.pc.in ramus.pc @ONLY)
    foreach(file ${static_file} ${shared_files})
        install(FILES "${RAMUS_CARGO_DIR}/${profile_folder}/${file}" DESTINATION lib)
    endforeach()
    install(FILES include/ramus.h include/ramus.hpp DESTINATION include)
    install(FILES "${CMAKE_CURRENT_BINARY_DIR}/ramus.pc" DESTINATION lib/pkgconfig)
endif()
