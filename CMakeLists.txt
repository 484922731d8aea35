cmake_minimum_required(VERSION 3.22)
project(Turboscope VERSION 0.2.0 LANGUAGES CXX)

option(TURBOSCOPE_WINDOW "Build the window, which needs Qt" ON)
option(TURBOSCOPE_TESTS "Build the tests" ON)
option(TURBOSCOPE_BENCHMARKS "Build the benchmarks" OFF)
option(TURBOSCOPE_FUZZERS "Build the fuzz targets, which needs Clang" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# GCC does not inline a function of position-independent code while another library could replace it.
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
# Parsing library headers takes most of the time, so each folder is compiled as one batch.
if(NOT DEFINED CMAKE_UNITY_BUILD)
    set(CMAKE_UNITY_BUILD ON)
endif()
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers -ffunction-sections)
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    add_link_options(LINKER:--as-needed LINKER:--gc-sections LINKER:-z,now)
endif()

function(batch_by_folder target)
    set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
    get_target_property(sources ${target} SOURCES)
    # FreeBSD's own files are compiled alone, because the order of system headers matters in them.
    list(FILTER sources EXCLUDE REGEX "/native_freebsd")
    foreach(source IN LISTS sources)
        cmake_path(GET source PARENT_PATH folder)
        cmake_path(GET folder FILENAME group)
        set_source_files_properties(${source} PROPERTIES UNITY_GROUP "${group}")
    endforeach()
endfunction()

# Much of the time would still go to parsing the same few library headers, so those are precompiled. Our own headers
# never are, so a file that forgets one still fails. `owner` compiles them, and the other targets reuse them.
function(precompile_headers target owner)
    # In batches, that pays only for the two sets that many targets share.
    if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux" OR (CMAKE_UNITY_BUILD AND NOT owner MATCHES "^(base|test_support)$"))
        return()
    elseif(target STREQUAL owner)
        target_precompile_headers(${target} PRIVATE <fmt/format.h> <nlohmann/json.hpp> <chrono> <condition_variable>
                                  <fstream> <mutex> <set> <thread> <variant> ${ARGN})
    else()
        target_precompile_headers(${target} REUSE_FROM ${owner})
    endif()
endfunction()

include(GNUInstallDirs)
find_package(Threads REQUIRED)

add_subdirectory(core)
if(TURBOSCOPE_WINDOW)
    find_package(Qt6 REQUIRED COMPONENTS Widgets PrintSupport Svg)
    list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/packaging)
    find_package(QCustomPlot MODULE REQUIRED)
    add_subdirectory(ui)
endif()
add_subdirectory(app)
add_subdirectory(packaging)
if(TURBOSCOPE_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
