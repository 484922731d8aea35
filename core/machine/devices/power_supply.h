#pragma once

#include "machine/settings.h"
#include "os/os.h"

namespace turboscope {

/// Reads the charger and the batteries, without privilege. It lists them once, so where there are none it reads
/// nothing.
class PowerSupplyReader {
public:
    explicit PowerSupplyReader(Os& os);

    /// Unknown where no charger is listed.
    PowerSource source();
    /// The contract of the strongest USB-C charger that the last source() found plugged in.
    double chargerW();
    /// What the batteries give while they discharge; else `missing`. The firmware has to ask them, which is slow.
    double batteryW();
    /// The nodes that all this follows from, for a capture. None holds a serial number.
    [[nodiscard]] Strings nodes() const;

private:
    struct Charger {
        std::string folder; ///< Empty on FreeBSD.
        std::unique_ptr<Node> online;
        bool pluggedIn = false;
    };

    void addLinuxSupply(const std::string& name);

    Os& os_;
    std::vector<Charger> chargers_;
    Strings batteries_;     ///< Their folders; on FreeBSD, the one prefix for all.
    bool hasMains_ = false; ///< Some entry stands for any charger, and not just for one port.
};

/// Fills in the source, the charger's contract and the batteries' watts, as they are now.
void readPowerSupply(Os& os, Settings& settings);

/// "on battery" or "plugged in"; empty where it is unknown.
std::string_view describePowerSource(PowerSource source);
/// All that the settings say of it, such as "plugged in, to a charger of 65 W"; empty where they say nothing.
std::string describePowerSupply(const Settings& settings);

} // namespace turboscope
