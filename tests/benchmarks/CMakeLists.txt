find_package(benchmark REQUIRED)

add_executable(inner_benchmarks inner.cpp)
target_link_libraries(inner_benchmarks PRIVATE ui benchmark::benchmark)

foreach(tool probe_accuracy long_recording)
    add_executable(${tool} ${tool}.cpp)
    target_link_libraries(${tool} PRIVATE experiment export)
endforeach()

add_executable(bare_window bare_window.cpp)
target_link_libraries(bare_window PRIVATE QCustomPlot::Qt6 Qt6::Widgets Qt6::PrintSupport)

foreach(tool sleepers bare_ping_pong)
    add_executable(${tool} ${tool}.cpp)
    target_link_libraries(${tool} PRIVATE Threads::Threads)
endforeach()

set_target_properties(inner_benchmarks probe_accuracy long_recording bare_window sleepers bare_ping_pong
                      PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
