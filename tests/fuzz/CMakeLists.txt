if(NOT CMAKE_CXX_COMPILER_ID MATCHES "Clang")
    message(FATAL_ERROR "TURBOSCOPE_FUZZERS needs Clang, for libFuzzer")
endif()

# Every layer links base, so all of them are instrumented.
set(sanitizers -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
target_compile_options(base PUBLIC ${sanitizers})
target_link_options(base PUBLIC ${sanitizers})

add_custom_target(fuzzers)
function(add_fuzzer name)
    add_executable(fuzz_${name} ${name}.cpp)
    target_link_libraries(fuzz_${name} PRIVATE ${ARGN})
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    add_dependencies(fuzzers fuzz_${name})
endfunction()

add_fuzzer(recording import explain)
add_fuzzer(turbostat import explain)
add_fuzzer(number_files import)
add_fuzzer(paste import explain)
add_fuzzer(request helper)
add_fuzzer(gpu_metrics machine)
