// Writes a recording of a simulated server with 64 CPUs to standard output. Its argument is the length in hours;
// with a second one, the samples hold programs.
#include "samples/recording/recording.h"
#include "simulated_server.h"

#include <random>

int main(int argc, char** argv) { // NOLINT(bugprone-exception-escape): it would end the benchmark, as it should.
    using namespace turboscope;
    constexpr int cpus = 64;
    const auto hours = parseUnsigned(argc > 1 ? argv[1] : "").value_or(1);
    RecordingWriter writer("-", IfExists::Refuse);
    Server server(cpus, [&](const Update& update) { writer.write(update); });
    if (argc > 2) {
        server.monitor.followPrograms(ProgramFocus());
    }
    std::mt19937 random(1); // NOLINT(cert-msc32-c,cert-msc51-cpp): every run gets the same file.
    for (std::uint64_t second = 0; second < 3600 * hours; ++second) {
        // Loads that change give figures with as many digits as real ones have.
        for (int cpu = 1; cpu < cpus; ++cpu) {
            server.os.setLoad(cpu, std::pow(std::uniform_real_distribution()(random), 3));
        }
        server.run(1);
    }
}
