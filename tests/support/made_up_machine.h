#pragma once

#include "support/captures.h"
#include "support/watched_os.h"

namespace turboscope {

/// A machine written in the capture format, in which "~" stands for sysfs's CPU folder.
class MadeUpMachine : public Watched<TableOs> {
public:
    explicit MadeUpMachine(const std::string& text) { set(text); }

    void set(const std::string& text) {
        addCapture(LineReader::fromText("made-up", replaceAll(text, "~", cpuFolder) + '\n'), *this, listing_);
    }

private:
    Listing listing_;
};

inline std::string cpuinfoOf(const char* vendor, int family, int model, const char* flags) {
    return fmt::format("/proc/cpuinfo:processor : 0\n/proc/cpuinfo:vendor_id : {}\n/proc/cpuinfo:cpu family : {}\n"
                       "/proc/cpuinfo:model : {}\n/proc/cpuinfo:flags : {}\n/proc/cpuinfo:physical id : 0\n"
                       "/proc/cpuinfo:core id : 0\n",
                       vendor, family, model, flags);
}

} // namespace turboscope
