if(NOT TARGET CLI11::CLI11)
    find_package(CLI11 REQUIRED)
    find_package(fmt REQUIRED)
endif()

add_library(command_line STATIC command_line.cpp)
target_include_directories(command_line PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(command_line PUBLIC experiment export CLI11::CLI11)

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(turboscope-cli ${cli_sources})
batch_by_folder(turboscope-cli)
target_link_libraries(turboscope-cli PRIVATE command_line)
precompile_headers(turboscope-cli turboscope-cli)

include(privileged_sources.cmake)
foreach(program helper reader)
    list(JOIN ${program}_sources "\n" listing)
    file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/${program}-sources.txt CONTENT "${listing}\n")
    list(TRANSFORM ${program}_sources PREPEND ${PROJECT_SOURCE_DIR}/)
    add_executable(turboscope-${program} ${${program}_sources})
    target_include_directories(turboscope-${program} PRIVATE ${PROJECT_SOURCE_DIR}/core)
    target_link_libraries(turboscope-${program} PRIVATE fmt::fmt Threads::Threads)
    add_dependencies(turboscope-cli turboscope-${program}) # So that it never runs or is packed without them.
    # Always in batches, since the layers of core/ compile the same files as the rest of the build does.
    set_target_properties(turboscope-${program} PROPERTIES UNITY_BUILD ON)
    batch_by_folder(turboscope-${program})
endforeach()

install(TARGETS turboscope-cli COMPONENT cli)
install(TARGETS turboscope-helper turboscope-reader DESTINATION ${CMAKE_INSTALL_LIBEXECDIR} COMPONENT cli)

if(TURBOSCOPE_WINDOW AND TARGET ui)
    add_executable(turboscope window_main.cpp)
    target_link_libraries(turboscope PRIVATE command_line ui)
    install(TARGETS turboscope COMPONENT window)
endif()
