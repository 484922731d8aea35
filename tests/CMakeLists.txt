find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

# One program for each folder of tests.
function(add_test_folder name folder)
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
    if(NOT sources)
        return()
    endif()
    add_executable(${name}_tests ${sources})
    set_target_properties(${name}_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    target_include_directories(${name}_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
    target_compile_definitions(${name}_tests PRIVATE TURBOSCOPE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
    # Optimising the tests themselves costs more time than it saves.
    target_compile_options(${name}_tests PRIVATE -O0)
    target_link_libraries(${name}_tests PRIVATE ${ARGN} GTest::gmock rapidcheck)
    add_test(NAME ${name} COMMAND ${name}_tests --gtest_brief=1)
    set_tests_properties(${name} PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1" TIMEOUT 600)
endfunction()

add_test_folder(machine unit/machine sampling capture simulator GTest::gtest_main)
add_test_folder(statistics unit/statistics statistics GTest::gtest_main)
add_test_folder(recording unit/recording recording capture simulator GTest::gtest_main)
add_test_folder(tuning unit/tuning session GTest::gtest_main)
add_test_folder(experiment unit/experiment session GTest::gtest_main)

add_custom_target(core_tests DEPENDS machine_tests statistics_tests recording_tests tuning_tests experiment_tests)

if(TURBOSCOPE_WINDOW)
    find_package(Qt6 REQUIRED COMPONENTS Test)
    add_test_folder(gui gui ui Qt6::Test)
endif()

find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_test(NAME cli COMMAND Python3::Interpreter -B -m unittest discover -s ${CMAKE_CURRENT_SOURCE_DIR}/cli)
set_tests_properties(cli PROPERTIES ENVIRONMENT "TURBOSCOPE_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}" TIMEOUT 600)

if(TURBOSCOPE_FUZZERS)
    add_subdirectory(fuzz)
endif()
if(TURBOSCOPE_BENCHMARKS)
    add_subdirectory(benchmarks)
endif()
