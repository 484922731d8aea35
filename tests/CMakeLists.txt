find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
list(FILTER support_sources EXCLUDE REGEX "/skip_policy.cpp$")
add_library(test_support STATIC ${support_sources})
set_target_properties(test_support PROPERTIES UNITY_BUILD OFF)
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(test_support PUBLIC TURBOSCOPE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
# Optimising the tests themselves costs more time than it saves.
target_compile_options(test_support PUBLIC -O0)
target_link_libraries(test_support PUBLIC experiment export GTest::gmock rapidcheck)
# Programs can reuse a library's precompiled headers only if they are compiled as it is.
target_compile_options(test_support PUBLIC -fPIC)
precompile_headers(test_support test_support <gmock/gmock.h> <rapidcheck.h>)

# Nothing refers to this file's code, so the linker would leave it out of a static library.
add_library(skip_policy OBJECT support/skip_policy.cpp)
target_link_libraries(skip_policy PUBLIC GTest::gtest)

# The test programs that start threads, for TSan. Their tests have the label "threads".
add_custom_target(threaded_tests)
set(starts_threads "std::j?thread|std::async|LiveMonitor|SampleLookahead|startLoad|runExperiment")

# One program for each folder of tests. Each test is an entry of its own, so that ctest lists a skipped one by name.
function(add_test_folder name folder)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
    add_executable(${name}_tests ${sources})
    batch_by_folder(${name}_tests)
    set_target_properties(${name}_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    target_link_libraries(${name}_tests PRIVATE test_support skip_policy ${ARGN})
    set(label ${name})
    foreach(source IN LISTS sources)
        file(STRINGS ${source} threaded REGEX "${starts_threads}")
        if(threaded)
            set(label threads)
            add_dependencies(threaded_tests ${name}_tests)
        endif()
    endforeach()
    gtest_discover_tests(${name}_tests TEST_PREFIX ${name}. DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 120 NO_PRETTY_VALUES
                         PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1" TIMEOUT 600 LABELS ${label})
endfunction()

add_custom_target(core_tests)
file(GLOB unit_folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/unit unit/*)
foreach(name IN LISTS unit_folders)
    add_test_folder(${name} unit/${name} GTest::gtest_main)
    add_dependencies(core_tests ${name}_tests)
    precompile_headers(${name}_tests test_support)
endforeach()

if(TURBOSCOPE_WINDOW)
    find_package(Qt6 REQUIRED COMPONENTS Test)
    add_test_folder(gui gui ui Qt6::Test)
    precompile_headers(gui_tests gui_tests <gmock/gmock.h> <QTest> <QWidget>)

    add_executable(gallery gallery/checkups.cpp gallery/main.cpp gallery/screens.cpp)
    set_target_properties(gallery PROPERTIES OUTPUT_NAME draw-gallery RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    target_include_directories(gallery PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
    target_compile_options(gallery PRIVATE -O0)
    target_link_libraries(gallery PRIVATE ui command_line Qt6::Test)
endif()

add_executable(knob-driver guest/knob_driver.cpp)
set_target_properties(knob-driver PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(knob-driver PRIVATE session)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
file(GLOB cli_modules CONFIGURE_DEPENDS cli/test_*.py)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${cli_modules})
foreach(path IN LISTS cli_modules)
    cmake_path(GET path STEM module)
    file(STRINGS ${path} tests REGEX "^ +def test")
    list(TRANSFORM tests REPLACE "^ +def ([A-Za-z0-9_]+).*" "\\1")
    list(REMOVE_DUPLICATES tests)
    foreach(test IN LISTS tests)
        add_test(NAME cli.${module}.${test} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/cli
                 COMMAND Python3::Interpreter -B ../support/run_unittest.py -k *.${test} ${module})
        set_tests_properties(cli.${module}.${test} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600 LABELS cli
                             ENVIRONMENT "TURBOSCOPE_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY};SKIP_STATUS=77")
    endforeach()
endforeach()

if(TURBOSCOPE_FUZZERS)
    add_subdirectory(fuzz)
endif()
if(TURBOSCOPE_BENCHMARKS)
    add_subdirectory(benchmarks)
endif()
