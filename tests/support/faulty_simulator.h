#pragma once

#include "simulator/devices/catalogue.h"
#include "simulator/simulator.h"

#include <fmt/format.h>

namespace turboscope {

/// A simulator that a test can overheat, clamp, suspend, or give processes and devices.
class FaultySimulator : public Simulator {
public:
    using Simulator::Simulator;

    void setFaults(const SimulatedFaults& faults) {
        const auto guard = catchUp();
        chip_.faults = faults;
    }

    /// Gives `desktop` or `laptop` another PL1, PL2, tau and idle draw, and leaves it as after a long rest.
    void setPowerLimits(double longTermW, double shortTermW, double windowS, double idleW) {
        const auto guard = catchUp();
        PackageBody::Build& build = chip_.model.life.value().body;
        build.shortTermW = chip_.shortTermLimitW = shortTermW;
        build.averagingS = windowS;
        build.idleW = idleW;
        write("/sys/class/powercap/intel-rapl:0/constraint_0_power_limit_uw", fmt::format("{:.0f}", longTermW * 1e6));
        for (Silicon::Package& package : chip_.packages) {
            package.body.emplace(build, package.joules);
        }
    }

    /// Replaces all devices, the display too, by so many whose gates are shut and of the safe class. `ceilings` has the
    /// N of the PCN in which some of them hold the package, by index. Returns the names of their knobs.
    Strings setCandidates(std::size_t count, const std::map<std::size_t, int>& ceilings = {}) {
        const auto guard = catchUp();
        chip_.board.clear();
        Strings knobs;
        for (std::size_t i = 0; i < count; ++i) {
            SimulatedDevice device = usbCardReader();
            device.address = fmt::format("1-{}", 20 + i);
            if (i % 2 == 1) {
                device = {.address = fmt::format("0000:00:{:02x}.{}", 8 + i / 16, i / 2 % 8), .pciClass = 0x118000};
            }
            device.vendor = 0x1234;
            device.product = static_cast<unsigned>(0x100 + i);
            device.maker = "Acme";
            device.name = fmt::format("Gadget {}", i);
            device.ceiling = ceilings.contains(i) ? ceilings.at(i) : noCeiling;
            knobs.push_back(addDevice(device));
        }
        return knobs;
    }

    /// Adds a card reader, a network card's link or a keyboard, which holds the package in this PCN.
    std::string addBlocker(TrialClass trial, int ceiling) {
        const std::array byClass{usbCardReader(), realtekNetworkCard(), usbKeyboard()};
        SimulatedDevice device = byClass.at(static_cast<std::size_t>(trial));
        device.ceiling = ceiling;
        return addDevice(device);
    }

    /// Replaces any at its address, and brings the catalogue's port or controller along. Returns the name of the knob
    /// of its gate, if that is a link or runtime power saving.
    std::string addDevice(const SimulatedDevice& device) {
        const auto guard = catchUp();
        for (const SimulatedDevice& parent : {intelUsbController(), intelChipsetPort()}) {
            if (device.parent == parent.address && deviceAt(parent.address) == nullptr) {
                chip_.board.add(parent);
            }
        }
        chip_.board.add(device);
        return knobOf(device);
    }

    /// The device of this knob vanishes, with its files and its ceiling.
    void removeDeviceAfter(const std::string& knob, double afterS) {
        const auto guard = catchUp();
        for (SimulatedDevice& device : chip_.board.devices()) {
            if (knobOf(device) == knob) {
                device.vanishesAtS = chip_.timeS + afterS;
            }
        }
        chip_.board.removeVanished(chip_.timeS);
    }

    /// Something else keeps the first CPU busy for a while.
    void addBurst(double afterS, double lengthS, double duty = 1) {
        const auto guard = catchUp();
        chip_.bursts.push_back({chip_.timeS + afterS, chip_.timeS + afterS + lengthS, duty});
    }

    /// MSR 0xE2. On any model, 0x8001 is locked at PC2.
    void setPackageLimitRegister(std::uint64_t value) {
        const auto guard = catchUp();
        chip_.packageLimitRegister = value;
    }

    void setDisplayOn(bool on) {
        const auto guard = catchUp();
        needGpu();
        chip_.board.displayOn = on;
    }

    void setGpuAwake(bool awake) {
        const auto guard = catchUp();
        needGpu();
        chip_.board.gpuAwake = awake;
    }

    void setOnBattery(bool unplugged) {
        const auto guard = catchUp();
        chip_.board.addBattery();
        chip_.board.onBattery = unplugged;
    }

    void setChargerW(double watts) {
        const auto guard = catchUp();
        chip_.board.chargerW = watts;
    }

    void setNoise(const SimulatedNoise& noise) {
        const auto guard = catchUp();
        chip_.addedNoise = noise;
    }

    void defineProcess(std::string name, std::string openPath = {}) {
        const auto guard = lock();
        processes_.emplace_back(std::move(name), std::move(openPath));
    }

    Strings processNames(const std::string& path) override {
        const auto guard = lock();
        auto holders = processes_;
        std::erase_if(holders, [&](const auto& process) { return !path.empty() && path != process.second; });
        return keysOf(holders);
    }

    /// Counters restart, as they may across a suspend or when another tool zeroes them.
    void resetCounters(double suspendedS = 0) {
        const auto guard = catchUp();
        for (Silicon::Thread& thread : chip_.threads) {
            thread.aperf = thread.mperf = 0;
        }
        suspendedS_ += suspendedS;
    }

    Instant now() override {
        const auto guard = lock();
        const Instant awake = Simulator::now();
        return {awake.steadyS, suspendedS_, awake.unixS + suspendedS_};
    }

    std::unique_ptr<PerfGroup> openPerf(int cpu, std::span<const PerfEvent> events) override {
        const auto guard = lock();
        auto group = Simulator::openPerf(cpu, events);
        return group ? std::make_unique<GroupUntilSuspend>(*this, std::move(group)) : nullptr;
    }

private:
    static std::string knobOf(const SimulatedDevice& device) {
        const char* ofPci = device.gate == Gate::Link ? "link-l1" : "runtime-pm";
        const char* family = device.gate == Gate::UsbSuspend ? "usb-autosuspend" : ofPci;
        return fmt::format("{}:{:04x}:{:04x}", family, device.vendor, device.product);
    }

    const SimulatedDevice* deviceAt(const std::string& address) {
        const auto devices = chip_.board.devices();
        return findBy(devices, &SimulatedDevice::address, address);
    }

    void needGpu() {
        if (std::ranges::none_of(chip_.board.devices(), &SimulatedDevice::isGpu)) {
            chip_.board.add(intelGpu("eDP-1"));
        }
    }

    class GroupUntilSuspend : public PerfGroup {
    public:
        GroupUntilSuspend(FaultySimulator& os, std::unique_ptr<PerfGroup> group)
            : os_(os), group_(std::move(group)), suspendedS_(os.suspendedS_) {}

        bool read(std::span<std::uint64_t> values) override {
            const auto guard = os_.lock();
            return group_->read(values) && suspendedS_ == os_.suspendedS_;
        }

    private:
        FaultySimulator& os_;
        std::unique_ptr<PerfGroup> group_;
        double suspendedS_;
    };

    double suspendedS_ = 0;
    std::vector<std::pair<std::string, std::string>> processes_; ///< Each with the file that it holds open.
};

} // namespace turboscope
