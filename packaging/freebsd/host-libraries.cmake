# Zig has no FreeBSD packages, so Debian's headers stand in: only these, lest a Linux header slip through.
set(borrowed ${CMAKE_BINARY_DIR}/borrowed)
file(MAKE_DIRECTORY ${borrowed}/openssl)
foreach(name fmt nlohmann CLI toml++ boost lzma lzma.h)
    file(CREATE_LINK /usr/include/${name} ${borrowed}/${name} SYMBOLIC)
endforeach()
file(GLOB openssl_headers /usr/include/openssl/*.h /usr/include/x86_64-linux-gnu/openssl/*.h)
file(COPY ${openssl_headers} DESTINATION ${borrowed}/openssl)

foreach(target fmt::fmt nlohmann_json::nlohmann_json CLI11::CLI11 tomlplusplus::tomlplusplus Boost::headers
               LibLZMA::LibLZMA OpenSSL::Crypto)
    add_library(${target} INTERFACE IMPORTED GLOBAL)
    target_include_directories(${target} INTERFACE ${borrowed})
endforeach()
target_compile_definitions(fmt::fmt INTERFACE FMT_HEADER_ONLY)
# The linker takes only the names of their functions from these.
target_link_libraries(LibLZMA::LibLZMA INTERFACE /usr/lib/x86_64-linux-gnu/liblzma.so)
target_link_libraries(OpenSSL::Crypto INTERFACE /usr/lib/x86_64-linux-gnu/libcrypto.so)
