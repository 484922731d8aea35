# Compiles and links for FreeBSD on Debian, with Zig. The programs prove that the code builds, and cannot be run.
set(CMAKE_SYSTEM_NAME FreeBSD)
set(CMAKE_SYSTEM_PROCESSOR amd64)
set(CMAKE_CXX_COMPILER zig c++ -target x86_64-freebsd)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
set(CMAKE_CXX_FLAGS_INIT "-g0 -fno-sanitize=undefined")
set(CMAKE_PROJECT_Turboscope_INCLUDE ${CMAKE_CURRENT_LIST_DIR}/host-libraries.cmake)
