# Every file of the two programs that run as root, headers included. They link no other code of this project, so this
# is all that an auditor has to read. A test checks that they include nothing else.
string(TOLOWER ${CMAKE_SYSTEM_NAME} system)

set(shared_sources
    core/base/descriptor.h core/base/enum_names.h core/base/error.h core/base/missing.h
    core/base/parsing.cpp core/base/parsing.h
    core/os/platform.h
    core/os/kernel.cpp core/os/kernel.h
    core/os/msr.h
    core/os/native/native_${system}_reads.cpp core/os/native/native_reader.h
    core/os/own_cost.cpp core/os/own_cost.h
    core/helper/channel.cpp core/helper/channel.h
    core/helper/counter_service.cpp core/helper/counter_service.h
    core/helper/message.cpp core/helper/message.h
    core/helper/raw_counters.cpp core/helper/raw_counters.h
    core/helper/root_process.cpp core/helper/root_process.h)
if(system STREQUAL "freebsd")
    list(APPEND shared_sources core/os/native/native_freebsd_sysctl.h core/os/sysctl_text.cpp core/os/sysctl_text.h)
endif()

set(reader_sources app/reader_main.cpp ${shared_sources})

set(helper_sources app/helper_main.cpp ${shared_sources}
    core/os/native/native_${system}_writes.cpp core/os/native/native_kernel.h
    core/helper/helper_server.cpp core/helper/helper_server.h
    # Changing settings.
    core/helper/journal.cpp core/helper/journal.h
    core/helper/node_table.cpp core/helper/node_table.h
    core/helper/saved_nodes.cpp core/helper/saved_nodes.h
    core/helper/settings_writer.cpp core/helper/settings_writer.h
    core/helper/shared_timeout.h
    # Tracing.
    core/helper/wake_cause.h
    core/os/tracepoints.h
    core/helper/tracer_process.cpp core/helper/tracer_process.h
    core/helper/wake_tally.cpp core/helper/wake_tally.h
    core/helper/wake_tracer.cpp core/helper/wake_tracer.h)
if(system STREQUAL "linux")
    list(APPEND helper_sources core/os/native/native_linux_tracepoints.cpp)
endif()
